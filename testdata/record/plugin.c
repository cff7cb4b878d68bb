/* A library for programs to load. */
void plugin_work(long rounds)
{
    volatile double x = 1;
    for (long i = 0; i < rounds; i++)
        x = x * 1.0000001 + 0.5;
}
