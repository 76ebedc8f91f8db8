/* The floor for the .NET and Java bindings: the same TensorFlow C API calls, made from C.
 *
 * Build, with TF the folder that holds the library that `opdoc library-path` prints:
 *   cc -O2 -I$TF/include floor.c $TF/libtensorflow_cc.so.2 $TF/libtensorflow_framework.so.2 -Wl,-rpath,$TF -o floor
 *
 * Run `floor JOB COUNT ROUNDS`. It does the job COUNT times a round, and prints one line for each round: the
 * wall-clock seconds that doing it once took. Take the least, since the first rounds warm up.
 *   node    add a MatMul of one 2x2 float placeholder with itself, with transpose_a set, to a graph made each round
 *   run     make a float scalar, feed it to AddV2(x, x), fetch and read the sum, and free both tensors
 *   tensor  copy 100 MB of floats into a new tensor, feed it to Identity, and copy the result out
 * The other jobs are named after an op, which they run eagerly. Each call resets one TFE_Op, adds inputs that were
 * made beforehand, sets the attrs, executes, and frees the results. `matrix` is 2x2 and `image` 1x2x2x1, of float ones.
 *   AddV2     (matrix, matrix)
 *   MatMul    (matrix, matrix), transpose_a
 *   MaxPool   (image), ksize [1, 2, 2, 1], strides [1, 1, 1, 1], padding "SAME"
 *   ConcatV2  ([matrix, matrix, matrix], int32 0)
 *   Split     (int32 0, matrix), num_split 2
 *   TopKV2    (matrix, int32 1)
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tensorflow/c/c_api.h"
#include "tensorflow/c/eager/c_api.h"

/* From tensorflow/c/eager/c_api_experimental.h, which compiles only as C++. */
void TFE_OpReset(TFE_Op* op, const char* name, const char* device, TF_Status* status);

enum { LARGE_COUNT = 25 * 1000 * 1000 };

static TF_Status* status;

static void require(int holds, const char* message) {
  if (holds) return;
  fprintf(stderr, "%s\n", message);
  exit(1);
}

static void check(void) {
  if (TF_GetCode(status) != TF_OK) require(0, TF_Message(status));
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

static TF_Output finish(TF_OperationDescription* description) {
  TF_Output output = {TF_FinishOperation(description, status), 0};
  check();
  return output;
}

static TF_Output placeholder(TF_Graph* graph, const int64_t* dims, int rank) {
  TF_OperationDescription* description = TF_NewOperation(graph, "Placeholder", "Placeholder");
  TF_SetAttrType(description, "dtype", TF_FLOAT);
  TF_SetAttrShape(description, "shape", dims, rank);
  return finish(description);
}

static double add_nodes(int count) {
  TF_Graph* graph = TF_NewGraph();
  TF_Output x = placeholder(graph, (int64_t[]){2, 2}, 2);
  double start = now();
  for (int i = 0; i < count; i++) {
    char name[32];
    snprintf(name, sizeof name, "MatMul_%d", i);
    TF_OperationDescription* description = TF_NewOperation(graph, "MatMul", name);
    TF_AddInput(description, x);
    TF_AddInput(description, x);
    TF_SetAttrBool(description, "transpose_a", 1);
    finish(description);
  }
  double seconds = now() - start;
  TF_DeleteGraph(graph);
  return seconds;
}

/* Feeds `length` floats, each 1, to an op with `arity` inputs, which must give `arity` for each. */
static double run_op(int count, const char* op, int arity, int64_t length) {
  TF_Graph* graph = TF_NewGraph();
  TF_Output x = placeholder(graph, NULL, -1);
  TF_OperationDescription* description = TF_NewOperation(graph, op, op);
  for (int i = 0; i < arity; i++) TF_AddInput(description, x);
  TF_Output y = finish(description);
  TF_SessionOptions* options = TF_NewSessionOptions();
  TF_Session* session = TF_NewSession(graph, options, status);
  check();
  size_t bytes = length * sizeof(float);
  float *values = malloc(bytes), *volatile copy = malloc(bytes);
  for (int64_t i = 0; i < length; i++) values[i] = 1;

  double start = 0;
  for (int i = -1; i < count; i++) { /* The first run prepares the graph, and is not timed. */
    if (i == 0) start = now();
    TF_Tensor *output, *input = TF_AllocateTensor(TF_FLOAT, &length, length > 1, bytes);
    memcpy(TF_TensorData(input), values, bytes);
    TF_SessionRun(session, NULL, &x, &input, 1, &y, &output, 1, NULL, 0, NULL, status);
    check();
    memcpy(copy, TF_TensorData(output), bytes);
    require(copy[length - 1] == arity, "wrong result");
    TF_DeleteTensor(input);
    TF_DeleteTensor(output);
  }
  double seconds = now() - start;

  free(values);
  free(copy);
  TF_DeleteSession(session, status);
  TF_DeleteSessionOptions(options);
  TF_DeleteGraph(graph);
  return seconds;
}

static TFE_TensorHandle *matrix, *image, *zero, *one;

static TFE_TensorHandle* eager_tensor(TF_DataType type, const int64_t* dims, int rank, const void* values, size_t bytes) {
  TF_Tensor* tensor = TF_AllocateTensor(type, dims, rank, bytes);
  memcpy(TF_TensorData(tensor), values, bytes);
  TFE_TensorHandle* handle = TFE_NewTensorHandle(tensor, status);
  check();
  TF_DeleteTensor(tensor);
  return handle;
}

static TFE_Context* start_eager(void) {
  float ones[] = {1, 1, 1, 1};
  matrix = eager_tensor(TF_FLOAT, (int64_t[]){2, 2}, 2, ones, sizeof ones);
  image = eager_tensor(TF_FLOAT, (int64_t[]){1, 2, 2, 1}, 4, ones, sizeof ones);
  zero = eager_tensor(TF_INT32, NULL, 0, &(int32_t){0}, sizeof(int32_t));
  one = eager_tensor(TF_INT32, NULL, 0, &(int32_t){1}, sizeof(int32_t));
  TFE_ContextOptions* options = TFE_NewContextOptions();
  TFE_Context* context = TFE_NewContext(options, status);
  check();
  TFE_DeleteContextOptions(options);
  return context;
}

static void add_input(TFE_Op* op, TFE_TensorHandle* input) {
  TFE_OpAddInput(op, input, status);
  check();
}

static void add_v2(TFE_Op* op) {
  add_input(op, matrix);
  add_input(op, matrix);
}

static void mat_mul(TFE_Op* op) {
  add_v2(op);
  TFE_OpSetAttrBool(op, "transpose_a", 1);
}

static void max_pool(TFE_Op* op) {
  add_input(op, image);
  TFE_OpSetAttrIntList(op, "ksize", (int64_t[]){1, 2, 2, 1}, 4);
  TFE_OpSetAttrIntList(op, "strides", (int64_t[]){1, 1, 1, 1}, 4);
  TFE_OpSetAttrString(op, "padding", "SAME", 4);
}

static void concat_v2(TFE_Op* op) {
  TFE_OpAddInputList(op, (TFE_TensorHandle*[]){matrix, matrix, matrix}, 3, status);
  check();
  add_input(op, zero);
}

static void split(TFE_Op* op) {
  add_input(op, zero);
  add_input(op, matrix);
  TFE_OpSetAttrInt(op, "num_split", 2);
}

static void top_k_v2(TFE_Op* op) {
  add_input(op, matrix);
  add_input(op, one);
}

static const struct EagerJob {
  const char* op;
  void (*describe)(TFE_Op*);
  int outputs;
} eager_jobs[] = {
    {"AddV2", add_v2, 1},       {"MatMul", mat_mul, 1}, {"MaxPool", max_pool, 1},
    {"ConcatV2", concat_v2, 1}, {"Split", split, 2},    {"TopKV2", top_k_v2, 2},
};

/* Gives -1 if there is no such job. */
static double run_eagerly(int count, const char* name) {
  static TFE_Context* context;
  const struct EagerJob* job = NULL;
  for (size_t i = 0; i < sizeof eager_jobs / sizeof *eager_jobs; i++)
    if (!strcmp(eager_jobs[i].op, name)) job = &eager_jobs[i];
  if (!job) return -1;
  if (!context) context = start_eager();
  TFE_Op* op = TFE_NewOp(context, name, status);
  check();
  double start = now();
  for (int i = 0; i < count; i++) {
    TFE_TensorHandle* results[2];
    int outputs = job->outputs;
    TFE_OpReset(op, name, NULL, status);
    check();
    job->describe(op);
    TFE_Execute(op, results, &outputs, status);
    check();
    while (outputs--) TFE_DeleteTensorHandle(results[outputs]);
  }
  double seconds = now() - start;
  TFE_DeleteOp(op);
  return seconds;
}

int main(int argc, char** argv) {
  const char* usage = "usage: floor node|run|tensor|OP COUNT ROUNDS";
  require(argc == 4 && atoi(argv[2]) > 0, usage);
  const char* job = argv[1];
  int count = atoi(argv[2]);
  status = TF_NewStatus();
  for (int round = 0; round < atoi(argv[3]); round++) {
    double seconds = !strcmp(job, "node")     ? add_nodes(count)
                     : !strcmp(job, "run")    ? run_op(count, "AddV2", 2, 1)
                     : !strcmp(job, "tensor") ? run_op(count, "Identity", 1, LARGE_COUNT)
                                              : run_eagerly(count, job);
    require(seconds >= 0, usage);
    printf("%.9g\n", seconds / count);
  }
  return 0;
}
