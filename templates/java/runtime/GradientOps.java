package org.tensorflow;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.tensorflow.op.Scope;

/** Where the ops of a gradient go: into a graph, or to an eager session. */
abstract class GradientOps {
  static GradientOps in(EagerSession session) {
    return new GradientOps() {
      @Override
      AbstractOperationBuilder<?> start(OpDefinition op) {
        return new EagerOperationBuilder(session, op.name, op.name);
      }

      @Override
      Scope scope() {
        return new Scope(session);
      }

      @Override
      Proto.Reader function(String name) {
        return session.context.definition(name);
      }
    };
  }

  abstract AbstractOperationBuilder<?> start(OpDefinition op);

  /** For a user's rule. */
  abstract Scope scope();

  /** The {@code FunctionDef} of that name, or null. */
  abstract Proto.Reader function(String name);

  /** The ops that follow are for the gradient of this one. */
  void begin(ForwardOp op) {}

  Operation finish(AbstractOperationBuilder<?> builder) {
    return builder.build();
  }

  /** What the user is given for a gradient. */
  Output<?> own(Output<?> gradient) {
    return gradient;
  }

  static boolean isInexact(DataType type) {
    return type.kind == DataType.Kind.REAL || type.kind == DataType.Kind.COMPLEX;
  }

  /** Null unless every size is known. */
  static List<Long> knownShape(Output<?> value) {
    Shape shape = value.shape();
    List<Long> sizes = new ArrayList<>();
    for (int i = 0; i < shape.numDimensions(); i++) {
      sizes.add(shape.size(i));
    }
    return shape.numDimensions() < 0 || sizes.contains(-1L) ? null : sizes;
  }

  static OpDefinition find(String type) {
    OpDefinition op = OpDefinition.find(type);
    if (op == null) {
      throw TensorFlowException.from(TensorFlowException.Code.NOT_FOUND, "Op type not registered '" + type + "'.");
    }
    return op;
  }

  Output<?> one(String type, Object... inputs) {
    return apply(type, Arrays.asList(inputs)).getFirst();
  }

  /** An input is an output or a list of them. {@code attrs} has names and values in turn, and null leaves one out. */
  List<Output<?>> apply(String type, List<?> inputs, Object... attrs) {
    OpDefinition op = find(type);
    AbstractOperationBuilder<?> builder = start(op);
    for (Object input : inputs) {
      if (input instanceof List<?> list) {
        builder.addInputList(list.toArray(Output<?>[]::new));
      } else {
        builder.addInput((Output<?>) input);
      }
    }
    for (int i = 0; i < attrs.length; i += 2) {
      if (attrs[i + 1] != null) {
        AttrValues.set(builder, (String) attrs[i], op.attrTypes.get((String) attrs[i]), attrs[i + 1]);
      }
    }
    Operation operation = finish(builder);
    return Arrays.asList(operation.outputList(0, operation.numOutputs()));
  }

  /** Of a number, or of a list of them. */
  Output<?> constant(DataType type, Object value) {
    List<?> items = value instanceof List<?> list ? list : List.of(value);
    long[] shape = value instanceof List<?> ? new long[] {items.size()} : new long[0];
    int parts = type.kind == DataType.Kind.COMPLEX ? 2 : 1;
    long[] wholes = new long[items.size()];
    double[] reals = new double[parts * items.size()];
    for (int i = 0; i < wholes.length; i++) {
      wholes[i] = ((Number) items.get(i)).longValue();
      reals[parts * i] = ((Number) items.get(i)).doubleValue();
    }
    Class<?> element = type.elementClass();
    return constant(isInexact(type) ? Tensor.of(element, shape, reals) : Tensor.of(element, shape, wholes));
  }

  /** Closes the tensor. */
  Output<?> constant(Tensor<?> value) {
    try (value) {
      return start(find("Const")).setAttr("value", value).setAttr("dtype", value.dataType()).build().output(0);
    }
  }
}
