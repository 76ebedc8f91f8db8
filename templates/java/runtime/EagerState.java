package org.tensorflow;

/** Keeps the state of one eager call apart from that of another. */
final class EagerState {
  /** A variable with this name is in no container, and is freed with its last handle. */
  private static final String ANONYMOUS = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

  private EagerState() {}

  /** Calls with equal attrs share a kernel, so that two unnamed tables or queues would be one. */
  static void prepare(EagerOperationBuilder builder) {
    if (builder.type.equals("OneShotIterator")) {
      builder.setIfBlank("container", SharedNames.fresh()); // It refuses a shared name.
    } else if (builder.type.equals("VarHandleOp")) {
      builder.setIfBlank(SharedNames.ATTR, ANONYMOUS);
    } else if (builder.definition.namesResource) {
      if (builder.number("use_node_name_sharing") == 0) {
        builder.setIfBlank(SharedNames.ATTR, SharedNames.fresh());
      } else {
        builder.setIfBlank(SharedNames.ATTR, builder.name); // TensorFlow is never told the operation's name.
      }
    } else if (builder.type.equals("LookupTableImportV2")) {
      // A dense table takes these tensors for its buckets, and writes to them.
      for (AbstractOperationBuilder.Input input : builder.inputs.subList(1, builder.inputs.size())) {
        input.outputs()[0] = copy(builder.session, input.outputs()[0]);
      }
    }
  }

  /** A dense table exports its buckets themselves, which a later insertion would change. */
  static EagerOperation detach(EagerOperationBuilder builder, EagerOperation operation) {
    if (!builder.type.equals("LookupTableExportV2")) {
      return operation;
    }
    Output<?>[] copies = {copy(builder.session, operation.output(0)), copy(builder.session, operation.output(1))};
    EagerOperation both = new EagerOperationBuilder(builder.session, "IdentityN", "both").addInputList(copies).build();
    return new EagerOperation(builder, both.results, null);
  }

  private static Output<?> copy(EagerSession session, Output<?> output) {
    String type = output.dataType().isHandle() ? "Identity" : "DeepCopy";
    return new EagerOperationBuilder(session, type, type).addInput(output).build().output(0);
  }
}
