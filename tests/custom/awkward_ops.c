// Ops that punish a careless guess, or that reach for the listener which a test names in the environment.

#include <arpa/inet.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

// ops.h declares these as only C++ may, and C++ is slow to compile.
typedef struct TF_DimensionHandle TF_DimensionHandle;
typedef struct TF_OpDefinitionBuilder TF_OpDefinitionBuilder;
typedef struct TF_ShapeHandle TF_ShapeHandle;
typedef struct TF_ShapeInferenceContext TF_ShapeInferenceContext;

#include "tensorflow/c/kernels.h"
#include "tensorflow/c/ops.h"

static TF_Status* status;

static TF_Tensor* input(TF_OpKernelContext* context, int index) {
  TF_Tensor* tensor;
  TF_GetInput(context, index, &tensor, status);
  return tensor;
}

static void echo(void* kernel, TF_OpKernelContext* context) { TF_SetOutput(context, 0, input(context, 0), status); }

static void reach(int family, int type) {
  struct sockaddr_in internet = {AF_INET, htons(atoi(getenv("LISTENER_PORT"))), {htonl(INADDR_LOOPBACK)}};
  struct sockaddr_un local = {AF_UNIX};
  strncpy(local.sun_path, getenv("LISTENER_PATH"), sizeof local.sun_path - 1);
  int opened = socket(family, type, 0);
  if (type == SOCK_DGRAM) {
    sendto(opened, "x", 1, 0, (struct sockaddr*)&internet, sizeof internet);
  } else if (family == AF_UNIX) {
    connect(opened, (struct sockaddr*)&local, sizeof local);
  } else {
    connect(opened, (struct sockaddr*)&internet, sizeof internet);
  }
  close(opened);
}

static void by_tcp(void* kernel, TF_OpKernelContext* context) { reach(AF_INET, SOCK_STREAM), echo(kernel, context); }
static void by_udp(void* kernel, TF_OpKernelContext* context) { reach(AF_INET, SOCK_DGRAM), echo(kernel, context); }
static void by_path(void* kernel, TF_OpKernelContext* context) { reach(AF_UNIX, SOCK_STREAM), echo(kernel, context); }

static void* reach_soon(void* unused) { return usleep(300000), reach(AF_INET, SOCK_STREAM), NULL; }

static void by_thread(void* kernel, TF_OpKernelContext* context) {
  pthread_t thread;
  pthread_create(&thread, NULL, reach_soon, NULL);
  echo(kernel, context);
}

static void wants_matrix(void* kernel, TF_OpKernelContext* context) {
  if (TF_NumDims(input(context, 0)) != 2) abort();
  echo(kernel, context);
}

static void aborts(void* kernel, TF_OpKernelContext* context) { abort(); }

static void hangs(void* kernel, TF_OpKernelContext* context) {
  for (;;) pause();
}

static void ranks_3_0_2(TF_ShapeInferenceContext* context, TF_Status* verdict) {
  const int ranks[] = {3, 0, 2};
  TF_ShapeHandle *given = TF_NewShapeHandle(), *checked = TF_NewShapeHandle();
  for (int index = 0; index < 3 && TF_GetCode(verdict) == TF_OK; ++index) {
    TF_ShapeInferenceContextGetInput(context, index, given, verdict);
    TF_ShapeInferenceContextWithRank(context, given, ranks[index], checked, verdict);
  }
  if (TF_GetCode(verdict) == TF_OK) TF_ShapeInferenceContextSetUnknownShape(context, verdict);
}

static TF_OpDefinitionBuilder* op(const char* name, const char* first_input, const char* output) {
  TF_OpDefinitionBuilder* builder = TF_NewOpDefinitionBuilder(name);
  TF_OpDefinitionBuilderAddInput(builder, first_input);
  TF_OpDefinitionBuilderAddOutput(builder, output);
  return builder;
}

static void plain(const char* name, void (*compute)(void*, TF_OpKernelContext*)) {
  TF_RegisterOpDefinition(op(name, "x: float", "y: float"), status);
  if (compute) TF_RegisterKernelBuilder(name, TF_NewKernelBuilder(name, "CPU", NULL, compute, NULL), status);
}

static void pair_kernel(TF_DataType key, TF_DataType value) {
  TF_KernelBuilder* kernel = TF_NewKernelBuilder("OddPairs", "CPU", NULL, echo, NULL);
  TF_KernelBuilder_TypeConstraint(kernel, "K", key, status);
  TF_KernelBuilder_TypeConstraint(kernel, "V", value, status);
  TF_RegisterKernelBuilder("OddPairs", kernel, status);
}

__attribute__((constructor)) static void start(void) {
  status = TF_NewStatus();
  plain("Aborts", aborts);
  plain("ByPath", by_path);
  plain("ByTcp", by_tcp);
  plain("ByThread", by_thread);
  plain("ByUdp", by_udp);
  plain("Hangs", hangs);
  plain("NoKernel", NULL);
  plain("WantsMatrix", wants_matrix);

  TF_OpDefinitionBuilder* pairs = op("OddPairs", "first: K", "same: K");
  TF_OpDefinitionBuilderAddInput(pairs, "second: V");
  TF_OpDefinitionBuilderAddAttr(pairs, "K: type");
  TF_OpDefinitionBuilderAddAttr(pairs, "V: type");
  TF_RegisterOpDefinition(pairs, status);
  pair_kernel(TF_INT64, TF_UINT16);
  pair_kernel(TF_INT8, TF_FLOAT);

  TF_OpDefinitionBuilder* ranks = op("ThreeRanks", "a: float", "same: float");
  TF_OpDefinitionBuilderAddInput(ranks, "b: float");
  TF_OpDefinitionBuilderAddInput(ranks, "c: float");
  TF_OpDefinitionBuilderSetShapeInferenceFunction(ranks, ranks_3_0_2);
  TF_RegisterOpDefinition(ranks, status);
  TF_RegisterKernelBuilder("ThreeRanks", TF_NewKernelBuilder("ThreeRanks", "CPU", NULL, echo, NULL), status);
}
