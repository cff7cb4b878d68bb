/* gcc -O0 -pg. a<->b form a cycle entered twice from main (once at each member); r calls itself. */
volatile long s;
#define SPIN(n)                  \
    for (long i = 0; i < n; i++) \
    s++
void leaf(void)
{
    SPIN(5000000);
}
void b(int);
void a(int n)
{
    SPIN(10000000);
    leaf();
    if (n)
        b(n - 1);
}
void b(int n)
{
    SPIN(20000000);
    if (n)
        a(n - 1);
}
void r(int n)
{
    leaf();
    if (n)
        r(n - 1);
}
int main(void)
{
    a(4);
    b(1);
    r(3);
    return 0;
}
