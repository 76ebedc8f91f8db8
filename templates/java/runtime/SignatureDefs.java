package org.tensorflow;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Reads a SavedModel's signatures. A sparse, ragged or other composite tensor becomes its parts: {@code x.values}. */
final class SignatureDefs {
  private static final Set<String> INTERNAL = Set.of("__saved_model_init_op", "__saved_model_train_op");
  // The classes of a TypeSpecProto.
  private static final int SPARSE = 1;
  private static final int INDEXED_SLICES = 2;
  private static final int RAGGED = 3;
  private static final int EXTENSION_TYPE = 13;

  private SignatureDefs() {}

  static Map<String, SavedModelBundle.Signature> read(byte[] metaGraphDef) {
    Map<String, SavedModelBundle.Signature> signatures = new TreeMap<>(new Proto.Reader(metaGraphDef).map(5,
        signature -> new SavedModelBundle.Signature(tensors(signature, 1), tensors(signature, 2))));
    signatures.keySet().removeAll(INTERNAL);
    return Collections.unmodifiableMap(signatures);
  }

  private static Map<String, String> tensors(Proto.Reader signature, int field) {
    Map<String, String> tensors = new TreeMap<>();
    Map<String, Proto.Reader> infos = signature.map(field, info -> info);
    // Dense tensors first, so that they keep their names.
    for (boolean dense : new boolean[] {true, false}) {
      infos.forEach((key, info) -> {
        if (info.text(1).isEmpty() != dense) {
          flatten(key, info, tensors);
        }
      });
    }
    return Collections.unmodifiableMap(tensors);
  }

  private static void flatten(String key, Proto.Reader info, Map<String, String> tensors) {
    Proto.Reader sparse = info.message(4);
    put(key, info.text(1), tensors);
    put(key + ".values", sparse.text(1), tensors);
    put(key + ".indices", sparse.text(2), tensors);
    put(key + ".dense_shape", sparse.text(3), tensors);
    List<Proto.Reader> components = info.message(5).messages(2);
    List<String> parts = partNames(info.message(5).message(1), components.size());
    for (int i = 0; i < components.size(); i++) {
      flatten(key + "." + (i < parts.size() ? parts.get(i) : i), components.get(i), tensors);
    }
  }

  private static void put(String key, String tensor, Map<String, String> tensors) {
    while (!tensor.isEmpty() && tensors.putIfAbsent(key, tensor) != null) {
      key += "_";
    }
  }

  /** Empty if the parts have no names. */
  private static List<String> partNames(Proto.Reader spec, int count) {
    return switch ((int) spec.number(1)) {
      case SPARSE -> List.of("indices", "values", "dense_shape");
      case INDEXED_SLICES -> List.of("values", "indices", "dense_shape");
      case RAGGED -> IntStream.range(0, count)
          .mapToObj(i -> i == 0 ? "flat_values" : count == 2 ? "row_splits" : "row_splits_" + (i - 1)).toList();
      case EXTENSION_TYPE -> {
        List<List<Proto.Reader>> fields = tuple(spec.message(2)).stream().map(SignatureDefs::tuple).toList();
        boolean allAreTensors = fields.size() == count
            && fields.stream().allMatch(field -> field.size() == 2 && !field.get(1).messages(33).isEmpty());
        yield allAreTensors ? fields.stream().map(field -> field.get(0).text(13)).toList() : List.of();
      }
      default -> List.of();
    };
  }

  private static List<Proto.Reader> tuple(Proto.Reader structuredValue) {
    return structuredValue.message(52).messages(1);
  }
}
