// GLib builds its locks on futexes, which ThreadSanitizer cannot see. These wrappers tell it about them.
#include <dlfcn.h>
#include <glib.h>

extern "C" void __tsan_acquire(void* address);
extern "C" void __tsan_release(void* address);

#define IN_GLIB(function) \
  static const auto in_glib = reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

void g_mutex_lock(GMutex* mutex) {
  IN_GLIB(g_mutex_lock);
  in_glib(mutex);
  __tsan_acquire(mutex);
}

void g_mutex_unlock(GMutex* mutex) {
  IN_GLIB(g_mutex_unlock);
  __tsan_release(mutex);
  in_glib(mutex);
}

void g_cond_wait(GCond* cond, GMutex* mutex) {
  IN_GLIB(g_cond_wait);
  __tsan_release(mutex);
  in_glib(cond, mutex);
  __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond* cond, GMutex* mutex, gint64 end_time) {
  IN_GLIB(g_cond_wait_until);
  __tsan_release(mutex);
  const gboolean signalled = in_glib(cond, mutex, end_time);
  __tsan_acquire(mutex);
  return signalled;
}
