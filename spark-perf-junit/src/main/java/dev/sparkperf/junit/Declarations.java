package dev.sparkperf.junit;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Finds every declaration of an annotation that applies, where JUnit would stop at the first. */
final class Declarations {
  private Declarations() {}

  /** On the context's method, class and enclosing classes, nearest first. */
  static <A extends Annotation> List<A> around(ExtensionContext context, Class<A> type) {
    List<A> found = new ArrayList<>(on(context, type));
    context.getParent().ifPresent(parent -> found.addAll(around(parent, type)));
    return found;
  }

  /** On the context's own element, its annotations and its supertypes, nearest first. */
  static <A extends Annotation> List<A> on(ExtensionContext context, Class<A> type) {
    List<A> found = new ArrayList<>();
    context.getElement().ifPresent(element -> collect(element, type, found, new HashSet<>()));
    return found;
  }

  private static <A extends Annotation> void collect(
      AnnotatedElement element, Class<A> type, List<A> found, Set<AnnotatedElement> seen) {
    if (!seen.add(element)) {
      return;
    }
    found.addAll(List.of(element.getDeclaredAnnotationsByType(type)));
    for (Annotation annotation : element.getDeclaredAnnotations()) {
      collect(annotation.annotationType(), type, found, seen);
    }
    if (element instanceof Class<?> owner) {
      Stream.concat(Stream.of(owner.getInterfaces()), Stream.ofNullable(owner.getSuperclass()))
          .forEach(parent -> collect(parent, type, found, seen));
    }
  }
}
