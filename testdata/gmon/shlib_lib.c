/* Library half of shlib.c; build with -pg -fPIC -shared. */
volatile long s;
void lib_work(void (*cb)(void))
{
    for (long i = 0; i < 100000000; i++)
        s++;
    cb();
}
