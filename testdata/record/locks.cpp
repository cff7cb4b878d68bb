// Threads that hold the locks of the unwinder, the loader and malloc nearly all the time. The argument is a
// library that defines plugin_work. An instrumented build is also interrupted by a handler that makes new paths.
#include <atomic>
#include <csignal>
#include <ctime>
#include <dlfcn.h>
#include <link.h>
#include <stdexcept>
#include <sys/time.h>
#include <thread>

#define KEPT __attribute__((noinline))

static bool is_over()
{
    return std::clock() > CLOCKS_PER_SEC / 3;
}

KEPT void thrower()
{
    throw std::runtime_error("planted");
}

KEPT void keep_throwing()
{
    while (!is_over()) {
        try {
            thrower();
        } catch (const std::runtime_error &) {
        }
    }
}

KEPT void keep_loading(const char *path)
{
    while (!is_over()) {
        void *library = dlopen(path, RTLD_NOW);
        reinterpret_cast<void (*)(long)>(dlsym(library, "plugin_work"))(20000);
        dlclose(library);
    }
}

KEPT void keep_listing()
{
    while (!is_over())
        dl_iterate_phdr([](dl_phdr_info *, size_t, void *) { delete new volatile int; return 0; }, nullptr);
}

static std::atomic<unsigned> alarms;

// Each value of `route` leads down a path of its own.
template <int depth> KEPT void wander(unsigned route)
{
    if (route % 2)
        wander<depth - 1>(route / 2);
    else
        wander<depth - 1>(route / 2 + 1024);
    alarms.load();
}

template <> void wander<0>(unsigned)
{
}

int main(int, char **argv)
{
    std::signal(SIGVTALRM, [](int) { wander<8>(alarms++); });
    const itimerval often = {{0, 1000}, {0, 1000}};
    setitimer(ITIMER_VIRTUAL, &often, nullptr);
    std::thread loader(keep_loading, argv[1]), lister(keep_listing), other(keep_throwing);
    keep_throwing();
    loader.join();
    lister.join();
    other.join();
}
