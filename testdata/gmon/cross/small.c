/* `heavy` takes nearly all of the time. It is called 3 times, and `light` 7 times. */
volatile unsigned long sink;

void heavy(void)
{
    for (long i = 0; i < 30000000; i++)
        sink++;
}
void light(void)
{
    sink++;
}

int main(void)
{
    for (int i = 0; i < 3; i++)
        heavy();
    for (int i = 0; i < 7; i++)
        light();
    return 0;
}
