/* Preloaded. It puts OpenMP's threads on one core after they were counted, as a busy system may. */
#include <dlfcn.h>
#include <sched.h>

void GOMP_parallel(void (*work)(void *), void *data, unsigned n_threads, unsigned flags);

void
GOMP_parallel(void (*work)(void *), void *data, unsigned n_threads, unsigned flags)
{
  __typeof__(&GOMP_parallel) next = (__typeof__(&GOMP_parallel))dlsym(RTLD_NEXT, "GOMP_parallel");
  cpu_set_t one;

  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
  next(work, data, n_threads, flags);
}
