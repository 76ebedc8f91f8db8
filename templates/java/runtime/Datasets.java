package org.tensorflow;

import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.regex.Pattern;

/**
 * Reads the datasets that eager operations give.
 *
 * <pre>{@code
 * for (List<Output<?>> element : Datasets.elements(tf.data.textLineDataset(files, compression, bufferSize))) {
 *   System.out.println(element.get(0).tensor().contentToString());
 * }
 * }</pre>
 */
public final class Datasets {
  private static final Pattern GIVES_STRINGS =
      Pattern.compile("(TextLine|TFRecord|FixedLengthRecord|(Experimental)?MatchingFiles)Dataset(V\\d+)?");

  private Datasets() {}

  /**
   * {@return the elements of a dataset, each a list of eager results} Each iterator starts from the beginning.
   *
   * @param dataset the result of an op that makes a dataset
   * @throws IllegalArgumentException if that op does not say what types an element has
   */
  public static Iterable<List<Output<?>>> elements(Operand<?> dataset) {
    EagerOperation source = EagerOperation.of(dataset);
    if (source.elementTypes == null) {
      throw new IllegalArgumentException(source + " does not say what its elements are. Give their types too.");
    }
    return elementsOf(dataset, source.elementTypes);
  }

  /**
   * {@return the elements of a dataset, each a list of eager results} Each iterator starts from the beginning.
   *
   * @param dataset an eager result that holds a dataset, such as one that a function returned
   * @param types the type of each tensor in an element
   */
  public static Iterable<List<Output<?>>> elements(Operand<?> dataset, List<Class<?>> types) {
    return elementsOf(dataset, types.stream().map(DataType::fromClass).toList());
  }

  /** What the op says of the elements of the dataset that it makes, or null. */
  static List<DataType> elementTypes(EagerOperationBuilder builder) {
    for (String attr : List.of("output_types", "Toutput_types")) {
      for (int i = 0; i < builder.inputs.size(); i++) {
        if (builder.definition.inputs.get(i).typeListAttr().equals(attr)) {
          return Arrays.stream(builder.inputs.get(i).outputs()).map(Output::dataType).toList();
        }
      }
      if (builder.attr(attr) != null && builder.attr(attr).value() instanceof Proto types) {
        return new Proto.Reader(types.toBytes()).message(AbstractOperationBuilder.LIST)
            .numbers(AbstractOperationBuilder.TYPE).stream().map(type -> DataType.fromNumber(type.intValue())).toList();
      }
    }
    return GIVES_STRINGS.matcher(builder.type).matches() ? List.of(DataType.STRING) : null;
  }

  private static Iterable<List<Output<?>>> elementsOf(Operand<?> dataset, List<DataType> types) {
    EagerSession session = EagerOperation.of(dataset).session;
    return () -> new Reader(session, dataset.asOutput(), types);
  }

  private static final class Reader implements Iterator<List<Output<?>>> {
    private final EagerSession session;
    private final DataType[] types;
    private final Shape[] shapes;
    /** Null after the last element. */
    private Output<?> iterator;
    private List<Output<?>> next;

    Reader(EagerSession session, Output<?> dataset, List<DataType> types) {
      this.session = session;
      this.types = types.toArray(new DataType[0]);
      shapes = Collections.nCopies(types.size(), Shape.unknown()).toArray(new Shape[0]);
      iterator = typed("AnonymousIteratorV3").build().output(0);
      session.opBuilder("MakeIterator", "MakeIterator").addInput(dataset).addInput(iterator).build();
    }

    @Override
    public boolean hasNext() {
      if (next == null && iterator != null) {
        try {
          next = List.of(typed("IteratorGetNext").addInput(iterator).build().outputList(0, types.length));
        } catch (IndexOutOfBoundsException end) {
          iterator = null;
        }
      }
      return next != null;
    }

    @Override
    public List<Output<?>> next() {
      if (!hasNext()) {
        throw new NoSuchElementException("the dataset has ended");
      }
      List<Output<?>> element = next;
      next = null;
      return element;
    }

    private OperationBuilder typed(String type) {
      return session.opBuilder(type, type).setAttr("output_types", types).setAttr("output_shapes", shapes);
    }
  }
}
