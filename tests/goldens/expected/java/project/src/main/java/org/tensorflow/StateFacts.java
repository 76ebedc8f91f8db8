package org.tensorflow;

import java.util.List;

/** What an OpDef does not say about the state of its op. */
final class StateFacts {
  /** With no {@code shared_name}, all the nodes of one of these ops stand for one resource. */
  static final List<String> SHARED_WHEN_UNNAMED = List.of(
      "BoostedTreesEnsembleResourceHandleOp",
      "BoostedTreesQuantileStreamResourceHandleOp",
      "MutexV2",
      "RpcClient",
      "SummaryWriter",
      "VarHandleOp");

  static final String GIVEN_NAME_PREFIX = "opdoc_unnamed_";

  /** Stateful ops whose names start so hold on to no input once they have run. */
  static final List<String> ONLY_READS = List.of(
      "Case",
      "If",
      "StatefulPartitionedCall",
      "While",
      "AssignAddVariableOp",
      "AssignSubVariableOp",
      "ResourceApply",
      "ResourceGather",
      "ResourceScatter",
      "ResourceSparseApply",
      "ResourceStridedSliceAssign",
      "Multinomial",
      "ParameterizedTruncatedNormal",
      "RandomGamma",
      "RandomPoisson",
      "RandomStandardNormal",
      "RandomUniform",
      "TruncatedNormal",
      "Assert",
      "CheckNumerics",
      "LookupTableFind",
      "Print");

  private StateFacts() {}
}
