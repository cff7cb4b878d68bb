/* Right answer: nearly all CPU time is in lib_work; callback is called once. */
void lib_work(void (*)(void));
void callback(void)
{
}
void driver(void)
{
    lib_work(callback);
}
int main(void)
{
    driver();
    return 0;
}
