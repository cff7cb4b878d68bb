/* gcc -O0 -pg. Each spin function is called once; no pad_* function is ever called.
   Right answer: every spin function is listed under its own name. */
// clang-format off
volatile long sink;
#define SPIN { for (long i = 0; i < 1000; i++) sink++; }
#define T(id, nm, st) void pad_##id(void) {} st void id(void) __asm__(nm); st void id(void) SPIN
T(isra,"f.isra.0",static) T(part,"f.part.0",static) T(cold,"f.cold",static) T(cp,"f.constprop.0",static)
T(cpisra,"f.constprop.0.isra.0",static) T(clone_,"f.clone.1",static) T(num,"f.12",static) T(lto,"f.lto_priv.0",static)
T(omp,"f._omp_fn.0",static) T(dollar,"f$x",static) T(gdot,"g.isra.0",) T(gdollar,"g$x",) T(llvm,"f.llvm.123",static)
void pad_weak(void) {} __attribute__((weak)) void weakfn(void) SPIN
void __orig(void) SPIN
void zalias(void) __attribute__((alias("__orig"))); void aalias(void) __attribute__((weak,alias("__orig")));
int main(void) { isra(); part(); cold(); cp(); cpisra(); clone_(); num(); lto(); omp(); dollar(); gdot(); gdollar(); llvm(); weakfn(); __orig(); return 0; }
