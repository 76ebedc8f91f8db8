package org.tensorflow;

import static org.tensorflow.TensorFlowException.Code.NOT_FOUND;
import static org.tensorflow.TensorFlowException.Code.UNIMPLEMENTED;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * One op on the way back. {@link BuiltInRules} is written in its methods, which opdoc/gradients/expressions.py
 * describes. A value is an output, a list, a Boolean, a Long, a Double, a String or null.
 */
final class RuleStep {
  private static final String REFUSAL = "Cannot differentiate ";
  private static final Map<String, Pattern> PATTERNS = new ConcurrentHashMap<>();

  final GradientOps target;
  final ForwardOp forward;
  /** What flows into each output tensor, or null. */
  final Output<?>[] flowing;
  /** The gradient of each input tensor, once the rule has run. */
  final Output<?>[] given;
  private final Predicate<Output<?>> isWanted;
  private OpDefinition definition;

  RuleStep(GradientOps target, ForwardOp forward, Output<?>[] flowing, Predicate<Output<?>> isWanted) {
    this.target = target;
    this.forward = forward;
    this.flowing = flowing;
    this.isWanted = isWanted;
    given = new Output<?>[forward.inputs().size()];
  }

  void run() {
    Consumer<RuleStep> rule = forward.ownRule() == null ? GradientRules.find(forward.type()) : forward.ownRule();
    try {
      (rule == null ? (Consumer<RuleStep>) CallGradient::differentiate : rule).accept(this);
    } catch (RuntimeException e) {
      TensorFlowException.Code code = TensorFlowException.codeOf(e);
      if (code == null || e.getMessage().startsWith(REFUSAL)) {
        throw e;
      } else if (code == NOT_FOUND) {
        refuse(e.getMessage());
      }
      throw TensorFlowException.from(code, "In the gradient of " + forward.type() + ": " + e.getMessage());
    }
  }

  Object refuse(String why) {
    throw refusal(why);
  }

  RuntimeException refusal(String why) {
    boolean isNode = forward.outputs().getFirst().op() instanceof GraphOperation node
        && node.type().equals(forward.type());
    String op = isNode ? "'" + forward.outputs().getFirst().op().name() + "' (" + forward.type() + ")" : forward.type();
    return TensorFlowException.from(UNIMPLEMENTED, REFUSAL + op + ": " + why + ".");
  }

  /** Whether the gradient of an input tensor is needed. */
  boolean wants(int at) {
    return isWanted.test(forward.inputs().get(at));
  }

  /** Null for a resource that nothing flows into. */
  Output<?> gradientOrZeros(int at) {
    Output<?> output = forward.outputs().get(at);
    return flowing[at] != null || output.dataType().isHandle() ? flowing[at] : target.one("ZerosLike", output);
  }

  boolean needs(int input) {
    for (int at = start(inputs(), input), end = start(inputs(), input + 1); at < end; at++) {
      if (wants(at)) {
        return true;
      }
    }
    return false;
  }

  void give(int input, Object gradient) {
    int at = start(inputs(), input);
    if (gradient instanceof List<?> list) {
      System.arraycopy(list.toArray(), 0, given, at, list.size());
    } else {
      given[at] = (Output<?>) gradient;
    }
  }

  Object input(int position) {
    return part(inputs(), position, forward.inputs()::get);
  }

  Object output(int position) {
    return part(outputs(), position, forward.outputs()::get);
  }

  Object gradient(int position) {
    return part(outputs(), position, this::gradientOrZeros);
  }

  Object hasGradient(int position) {
    return Arrays.stream(flowing, start(outputs(), position), start(outputs(), position + 1)).anyMatch(Objects::nonNull);
  }

  Object attr(String name) {
    Object value = forward.attrs().apply(name);
    return value instanceof DataType type ? (Object) (long) type.number
        : value instanceof Float real ? (Object) real.doubleValue() : value;
  }

  Object op(String type, Object inputs, Object... attrs) {
    return target.apply(type, (List<?>) inputs, attrs).getFirst();
  }

  Object ops(String type, Object inputs, Object... attrs) {
    return target.apply(type, (List<?>) inputs, attrs);
  }

  Object constant(Object value, Object type) {
    return target.constant(AttrValues.typeOf((Long) type), value);
  }

  Object dType(Object tensor) {
    return (long) ((Output<?>) tensor).dataType().number;
  }

  Object knownShape(Object tensor) {
    return GradientOps.knownShape((Output<?>) tensor);
  }

  Object knownSize(Object tensor, Object axis) {
    Shape shape = ((Output<?>) tensor).shape();
    long size = shape.numDimensions() < 0 ? -1 : shape.size(Math.floorMod((Long) axis, shape.numDimensions()));
    return size < 0 ? null : size;
  }

  Object list(Object... items) {
    return Arrays.asList(items);
  }

  Object item(Object list, Object position) {
    return ((List<?>) list).get(Math.floorMod((Long) position, ((List<?>) list).size()));
  }

  Object length(Object list) {
    return (long) ((List<?>) list).size();
  }

  Object has(Object list, Object item) {
    return ((List<?>) list).contains(item);
  }

  Object equal(Object one, Object other) {
    return Objects.equals(one, other);
  }

  Object less(Object one, Object other) {
    return (Long) one < (Long) other;
  }

  Object plus(Object one, Object other) {
    return (Long) one + (Long) other;
  }

  Object matches(Object text, String pattern) {
    return matcher(text, pattern).find();
  }

  Object replace(Object text, String pattern, String replacement) {
    return matcher(text, pattern).replaceAll(replacement);
  }

  boolean truth(Object value) {
    return (Boolean) value;
  }

  Object each(Object count, Function<Object, Object> item) {
    return IntStream.range(0, ((Long) count).intValue()).mapToObj(index -> item.apply((long) index)).toList();
  }

  Supplier<Object> once(Supplier<Object> value) {
    Object[] known = new Object[1];
    return () -> known[0] == null ? known[0] = value.get() : known[0];
  }

  private static Matcher matcher(Object text, String pattern) {
    return PATTERNS.computeIfAbsent(pattern, Pattern::compile).matcher((String) text);
  }

  private List<OpDefinition.Arg> inputs() {
    return definition().inputs;
  }

  private List<OpDefinition.Arg> outputs() {
    return definition().outputs;
  }

  private OpDefinition definition() {
    return definition == null ? definition = GradientOps.find(forward.type()) : definition;
  }

  private Object part(List<OpDefinition.Arg> args, int position, IntFunction<Object> read) {
    int first = start(args, position);
    return args.get(position).isList()
        ? IntStream.range(first, start(args, position + 1)).mapToObj(read).toList() : read.apply(first);
  }

  private int start(List<OpDefinition.Arg> args, int position) {
    int start = 0;
    for (int i = 0; i < position; i++) {
      start += ForwardOp.length(args.get(i), forward.attrs());
    }
    return start;
  }
}
