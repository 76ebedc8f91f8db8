package org.tensorflow;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;

/**
 * Gathers an operation's inputs and attrs. TensorFlow cannot discard a half-made description, so nothing reaches it
 * before {@code build()}.
 *
 * @param <B> the class of the builder
 */
abstract class AbstractOperationBuilder<B extends OperationBuilder> implements OperationBuilder {
  // The fields of AttrValue. Its ListValue numbers them alike, functions aside.
  static final int LIST = 1;
  static final int STRING = 2;
  static final int INT = 3;
  static final int FLOAT = 4;
  static final int BOOL = 5;
  static final int TYPE = 6;
  static final int SHAPE = 7;
  static final int TENSOR = 8;
  static final int LISTED_FUNCTION = 9;
  static final int FUNCTION = 10;

  record Input(Output<?>[] outputs, boolean isList) {}

  /**
   * An attr's value. An {@code INT}, {@code BOOL} or {@code TYPE} is {@code number}, which for a {@code LIST} is its
   * length. Otherwise {@code value} is the bytes of a string, a {@code long[]}, a {@code Storage[]} or, for the kinds
   * that are rare, an {@code AttrValue}.
   */
  record Attr(String name, int kind, long number, Object value) {
    Attr(String name, int kind, long number) {
      this(name, kind, number, null);
    }

    boolean isList() {
      return kind == LIST;
    }
  }

  final String type;
  final String name;
  final List<Input> inputs = new ArrayList<>(4);
  final List<Attr> attrs = new ArrayList<>(4);
  String device = "";
  private boolean built;

  AbstractOperationBuilder(String type, String name) {
    this.type = Objects.requireNonNull(type, "type");
    this.name = Objects.requireNonNull(name, "name");
  }

  @Override
  public B addInput(Output<?> input) {
    return add(new Input(new Output<?>[] {input}, false));
  }

  @Override
  public B addInputList(Output<?>[] inputs) {
    return add(new Input(inputs.clone(), true));
  }

  @Override
  public B setDevice(String device) {
    checkUsable();
    this.device = Call.checkName(device, "device");
    return self();
  }

  @Override
  public B setAttr(String name, String value) {
    return setAttr(name, BinaryString.bytes(value));
  }

  @Override
  public B setAttr(String name, byte[] value) {
    return set(name, STRING, value.clone());
  }

  @Override
  public B setAttr(String name, long value) {
    return set(new Attr(name, INT, value));
  }

  @Override
  public B setAttr(String name, float value) {
    return set(name, FLOAT, new Proto().real(FLOAT, value));
  }

  @Override
  public B setAttr(String name, boolean value) {
    return set(new Attr(name, BOOL, value ? 1 : 0));
  }

  @Override
  public B setAttr(String name, DataType value) {
    return set(new Attr(name, TYPE, value.number));
  }

  @Override
  public B setAttr(String name, Shape value) {
    return set(name, SHAPE, new Proto().message(SHAPE, value.toProto()));
  }

  @Override
  public B setAttr(String name, Tensor<?> value) {
    return set(name, TENSOR, new Storage[] {value.snapshot()});
  }

  @Override
  public B setAttr(String name, GraphFunction value) {
    return set(name, FUNCTION, new Proto().message(FUNCTION, refer(value)));
  }

  @Override
  public B setAttr(String name, String[] value) {
    return setList(name, value, (list, item) -> list.bytes(STRING, BinaryString.bytes(item)));
  }

  @Override
  public B setAttr(String name, byte[][] value) {
    return setList(name, value, (list, item) -> list.bytes(STRING, item));
  }

  @Override
  public B setAttr(String name, long[] value) {
    return set(new Attr(name, LIST, value.length, value.clone()));
  }

  @Override
  public B setAttr(String name, float[] value) {
    Proto list = new Proto();
    for (float item : value) {
      list.real(FLOAT, item);
    }
    return setList(name, list, value.length);
  }

  @Override
  public B setAttr(String name, boolean[] value) {
    Proto list = new Proto();
    for (boolean item : value) {
      list.number(BOOL, item ? 1 : 0);
    }
    return setList(name, list, value.length);
  }

  @Override
  public B setAttr(String name, DataType[] value) {
    return setList(name, value, (list, item) -> list.number(TYPE, item.number));
  }

  @Override
  public B setAttr(String name, Shape[] value) {
    return setList(name, value, (list, item) -> list.message(SHAPE, item.toProto()));
  }

  @Override
  public B setAttr(String name, Tensor<?>[] value) {
    return set(new Attr(name, LIST, value.length, Arrays.stream(value).map(Tensor::snapshot).toArray(Storage[]::new)));
  }

  @Override
  public B setAttr(String name, GraphFunction[] value) {
    return setList(name, value, (list, item) -> list.message(LISTED_FUNCTION, refer(item)));
  }

  /** Refuses an input from elsewhere, whose pointer TensorFlow would follow without noticing. */
  abstract void checkInput(Output<?> input);

  /** The name by which the operation is to call a function. */
  abstract String enlist(GraphFunction function);

  void checkUsable() {
    if (built) {
      throw new IllegalStateException("build() has been called on the OperationBuilder");
    }
  }

  /** Ends the builder's use, however {@code build()} went. */
  void finish() {
    built = true;
    for (int i = 0; i < attrs.size(); i++) {
      if (attrs.get(i).value instanceof Storage[] tensors) {
        Arrays.stream(tensors).forEach(tensor -> tensor.handle.close());
      }
    }
  }

  /** Null if it is not set. */
  Attr attr(String name) {
    for (int i = 0; i < attrs.size(); i++) {
      if (attrs.get(i).name.equals(name)) {
        return attrs.get(i);
      }
    }
    return null;
  }

  /** The value of an int, bool or type attr; 0 if it is not set. */
  long number(String name) {
    Attr attr = attr(name);
    return attr == null ? 0 : attr.number;
  }

  /** Sets a string attr, unless the caller gave it some text. */
  void setIfBlank(String name, String value) {
    Attr attr = attr(name);
    if (attr == null || attr.value instanceof byte[] text && text.length == 0) {
      setAttr(name, value);
    }
  }

  private B add(Input input) {
    checkUsable();
    for (Output<?> output : input.outputs) {
      checkInput(Objects.requireNonNull(output, "an operand is null"));
    }
    inputs.add(input);
    return self();
  }

  private <T> B setList(String name, T[] items, BiConsumer<Proto, T> add) {
    Proto list = new Proto();
    for (T item : items) {
      add.accept(list, Objects.requireNonNull(item, () -> "an element of " + name + " is null"));
    }
    return setList(name, list, items.length);
  }

  private B setList(String name, Proto list, int length) {
    return set(new Attr(name, LIST, length, new Proto().message(LIST, list)));
  }

  private B set(String name, int kind, Object value) {
    return set(new Attr(name, kind, 0, value));
  }

  private B set(Attr attr) {
    checkUsable();
    Attr earlier = attr(Objects.requireNonNull(attr.name, "name"));
    if (earlier != null) {
      attrs.remove(earlier);
    }
    attrs.add(attr);
    return self();
  }

  /** A {@code NameAttrList}. */
  private Proto refer(GraphFunction function) {
    checkUsable();
    return new Proto().bytes(1, BinaryString.bytes(enlist(function)));
  }

  @SuppressWarnings("unchecked")
  private B self() {
    return (B) this;
  }
}
