// Built twice, with and without -DSECOND, and linked. Each half has its own static `twin`.
volatile extern long sink;

namespace geometry
{
template <typename T> struct Box {
    T side;
    __attribute__((noinline)) T area(int times) const
    {
        sink += times;
        return side * side;
    }
};
} // namespace geometry

void second();

#ifdef SECOND
#line 1 "second.cpp"
static __attribute__((noinline)) void twin()
{
    sink += 2;
}
void second()
{
    for (int i = 0; i < 5; i++)
        twin();
    sink += static_cast<long>(geometry::Box<double>{1.0 * sink}.area(2));
}
#else
volatile long sink;
static __attribute__((noinline)) void twin()
{
    sink += 1;
}
int main()
{
    for (int i = 0; i < 3; i++)
        twin();
    second();
    sink += static_cast<long>(geometry::Box<double>{1.0 * sink}.area(2));
    return 0;
}
#endif
