package org.tensorflow;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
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

  /** The same items, each after those that it leads to, unless they lead back to it. */
  static <T> List<T> inOrder(Collection<? extends T> start, Function<T, Collection<? extends T>> next) {
    record Visit<T>(T item, boolean isDone) {}
    Set<T> reached = new HashSet<>();
    List<T> ordered = new ArrayList<>();
    ArrayDeque<Visit<T>> waiting = new ArrayDeque<>();
    start.forEach(item -> waiting.push(new Visit<>(item, false)));
    while (!waiting.isEmpty()) {
      Visit<T> top = waiting.pop();
      if (top.isDone) {
        ordered.add(top.item);
      } else if (reached.add(top.item)) {
        waiting.push(new Visit<>(top.item, true));
        next.apply(top.item).forEach(item -> waiting.push(new Visit<>(item, false)));
      }
    }
    return ordered;
  }
}
