#include "bridge.h"

#include <dlfcn.h>
#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

// As declared in openvino/c/ov_shape.h and ov_common.h since 2025.
typedef struct {
  int64_t rank, *dims;
} ov_shape;
enum { OV_F32 = 4, OV_U8 = 16 };

#define FUNCTIONS(F)                                                                            \
  F(const char *, ov_get_last_err_msg, void)                                                    \
  F(int, ov_core_create, void **)                                                               \
  F(int, ov_core_read_model_from_memory_buffer, void *, const char *, size_t, void *, void **)  \
  F(int, ov_core_compile_model, void *, void *, const char *, size_t, void **, ...)             \
  F(int, ov_compiled_model_outputs_size, void *, size_t *)                                      \
  F(int, ov_compiled_model_create_infer_request, void *, void **)                               \
  F(int, ov_tensor_create_from_host_ptr, int, ov_shape, void *, void **)                        \
  F(int, ov_tensor_get_shape, void *, ov_shape *)                                               \
  F(int, ov_tensor_data, void *, void **)                                                       \
  F(int, ov_infer_request_set_input_tensor, void *, void *)                                     \
  F(int, ov_infer_request_infer, void *)                                                        \
  F(int, ov_infer_request_get_output_tensor_by_index, void *, size_t, void **)                  \
  F(int, ov_shape_free, ov_shape *)                                                             \
  F(void, ov_tensor_free, void *)                                                               \
  F(void, ov_model_free, void *)                                                                \
  F(void, ov_infer_request_free, void *)                                                        \
  F(void, ov_compiled_model_free, void *)

#define DECLARE(result, name, ...) static result (*name)(__VA_ARGS__);
FUNCTIONS(DECLARE)

static void *core;

static char *failure(int status) {
  if (status == 0) return NULL;
  const char *message = ov_get_last_err_msg();
  return strdup(message ? message : "no reason given");
}

char *bridge_open(const char *library) {
  void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  if (!handle) return strdup(dlerror());
#define FIND(result, name, ...) \
  if (!(name = dlsym(handle, #name))) return strdup(dlerror());
  FUNCTIONS(FIND)
  return failure(ov_core_create(&core));
}

char *bridge_compile(const char *bytes, size_t size, const char *threads, const char *precision, session *s) {
  void *model;
  int status = ov_core_read_model_from_memory_buffer(core, bytes, size, NULL, &model);
  if (status) return failure(status);
  // Pinning would put the threads of every worker process on the same first core.
  status = ov_core_compile_model(core, model, "CPU", 8, &s->compiled,
                                 "INFERENCE_NUM_THREADS", threads, "NUM_STREAMS", "1",
                                 "INFERENCE_PRECISION_HINT", precision, "ENABLE_CPU_PINNING", "NO");
  ov_model_free(model);
  if (!status) status = ov_compiled_model_outputs_size(s->compiled, &s->outputs);
  if (!status) status = ov_compiled_model_create_infer_request(s->compiled, &s->request);
  return failure(status);
}

// The request owns an output's memory, so the data outlives the handle freed here.
static int describe_output(session *s, size_t index, output *out) {
  void *tensor;
  ov_shape shape;
  int status = ov_infer_request_get_output_tensor_by_index(s->request, index, &tensor);
  if (status) return status;
  if (!(status = ov_tensor_get_shape(tensor, &shape))) {
    out->rank = shape.rank < MAX_RANK ? shape.rank : MAX_RANK;
    memcpy(out->shape, shape.dims, out->rank * sizeof *shape.dims);
    ov_shape_free(&shape);
    status = ov_tensor_data(tensor, (void **)&out->data);
  }
  ov_tensor_free(tensor);
  return status;
}

char *bridge_run(session *s, int64_t rank, int64_t *shape, void *data, bool bytes, output *outputs) {
  void *input;
  int status = ov_tensor_create_from_host_ptr(bytes ? OV_U8 : OV_F32, (ov_shape){rank, shape}, data, &input);
  if (status) return failure(status);
  status = ov_infer_request_set_input_tensor(s->request, input);
  if (!status) status = ov_infer_request_infer(s->request);
  ov_tensor_free(input);
  for (size_t i = 0; !status && i < s->outputs; i++) status = describe_output(s, i, &outputs[i]);
  return failure(status);
}

void bridge_close(session *s) {
  if (s->request) ov_infer_request_free(s->request);
  if (s->compiled) ov_compiled_model_free(s->compiled);
  *s = (session){0};
}

void bridge_trim(void) {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}
