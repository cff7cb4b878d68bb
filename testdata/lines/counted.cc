// Every count follows from the loop bounds in main.
template <class T> T twice(T value)
{
    return value + value;
}

static int never(int value)
{
    return value - 1;
}

int main(int argc, char **)
{
    double sum = 0;
    for (int i = 0; i < 1500; i++)
        sum += twice(i);
    for (int i = 0; i < 40; i++)
        sum += twice(0.5 * i);
    if (argc > 9)
        sum = never(argc);
    return sum < 0;
}
