package org.tensorflow;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Function;

/** Walks a graph that may be deep, or have cycles. */
final class Reach {
  private Reach() {}

  /** {@code start}, and all that {@code next} leads to from there. */
  static <T> Set<T> from(Collection<? extends T> start, Function<T, Collection<? extends T>> next) {
    Set<T> reached = new HashSet<>();
    for (ArrayDeque<T> waiting = new ArrayDeque<>(start); !waiting.isEmpty(); ) {
      T item = waiting.remove();
      if (reached.add(item)) {
        waiting.addAll(next.apply(item));
      }
    }
    return reached;
  }
}
