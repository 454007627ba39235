// The few calls of OpenVINO's C API that docmesh makes, found at run time.
// Each returns NULL, or a message that the caller frees.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_RANK = 8 };

typedef struct {
  void *compiled, *request;
  size_t outputs;
} session;

typedef struct {
  int64_t rank, shape[MAX_RANK];
  float *data;
} output;

char *bridge_open(const char *library);
char *bridge_compile(const char *model, size_t size, const char *threads, const char *precision, session *s);
char *bridge_run(session *s, int64_t rank, int64_t *shape, void *data, bool bytes, output *outputs);
void bridge_close(session *s);
// Gives freed memory back to the system.
void bridge_trim(void);
