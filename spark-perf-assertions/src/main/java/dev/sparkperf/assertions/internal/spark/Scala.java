package dev.sparkperf.assertions.internal.spark;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Calls Spark by method name. A direct call compiles in the method's descriptor, which differs
 * between Scala 2.12 and 2.13 wherever it has a {@code Seq}, and between Spark 3 and 4 wherever it
 * has a session or a Dataset.
 */
final class Scala {
  private static final ClassValue<Map<String, List<Method>>> METHODS =
      new ClassValue<>() {
        @Override
        protected Map<String, List<Method>> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  private static final ClassValue<Set<String>> SUPERTYPES =
      new ClassValue<>() {
        @Override
        protected Set<String> computeValue(Class<?> type) {
          Set<String> names = new HashSet<>();
          names.add(type.getName().substring(type.getName().lastIndexOf('.') + 1));
          Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
              .forEach(parent -> names.addAll(get(parent)));
          return names;
        }
      };

  private Scala() {}

  /** Whether the object is of a class or trait with this simple name, which a version may lack. */
  static boolean is(Object target, String simpleName) {
    return SUPERTYPES.get(target.getClass()).contains(simpleName);
  }

  static boolean has(Object target, String method) {
    return !methods(target.getClass(), method).isEmpty();
  }

  /** The result, with a placeholder for void or null. */
  static Object call(Object target, String name, Object... args) {
    for (Method method : methods(target.getClass(), name)) {
      if (accepts(method, args)) {
        try {
          return requireNonNullElse(method.invoke(target, args), Void.TYPE);
        } catch (InvocationTargetException e) {
          throw Failures.rethrow(requireNonNull(e.getCause()));
        } catch (IllegalAccessException e) {
          throw new IllegalStateException(e);
        }
      }
    }
    throw new IllegalStateException(
        "spark-perf does not support this version of Spark: "
            + target.getClass().getName()
            + " has no matching method "
            + name);
  }

  static boolean flag(Object target, String name, Object... args) {
    return (Boolean) call(target, name, args);
  }

  static long number(Object target, String name) {
    return ((Number) call(target, name)).longValue();
  }

  static String text(Object target, String name) {
    return call(target, name).toString();
  }

  /** The elements of the Scala collection or array that a method returns. */
  static List<Object> list(Object target, String name, Object... args) {
    Object collection = call(target, name, args);
    if (collection instanceof Object[] array) {
      return Arrays.asList(array);
    }
    List<Object> elements = new ArrayList<>();
    if (collection instanceof Iterable<?> iterable) {
      iterable.forEach(elements::add);
      return elements;
    }
    scala.collection.Iterator<?> iterator = ((scala.collection.Iterable<?>) collection).iterator();
    while (iterator.hasNext()) {
      elements.add(iterator.next());
    }
    return elements;
  }

  static <T> List<T> typed(Class<T> type, Object target, String name) {
    List<T> elements = new ArrayList<>();
    list(target, name).forEach(element -> elements.add(type.cast(element)));
    return elements;
  }

  static Optional<Object> option(Object target, String name, Object... args) {
    return call(target, name, args) instanceof scala.Some<?> some
        ? Optional.ofNullable(some.get())
        : Optional.empty();
  }

  static Map<Object, Object> map(Object target, String name) {
    Map<Object, Object> entries = new LinkedHashMap<>();
    for (Object entry : list(target, name)) {
      scala.Tuple2<?, ?> pair = (scala.Tuple2<?, ?>) entry;
      entries.put(pair._1(), pair._2());
    }
    return entries;
  }

  /** A Scala list, which is a {@code Seq} in every version. */
  static Object seq(List<?> elements) {
    Object result = scala.collection.immutable.Nil$.MODULE$;
    for (int i = elements.size() - 1; i >= 0; i--) {
      result = call(result, "$colon$colon", elements.get(i));
    }
    return result;
  }

  /** The Scala {@code object} with this name. */
  static Object singleton(String className) {
    try {
      return requireNonNull(Class.forName(className + "$").getField("MODULE$").get(null));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("spark-perf does not support this version of Spark", e);
    }
  }

  private static List<Method> methods(Class<?> type, String name) {
    Map<String, List<Method>> known = METHODS.get(type);
    List<Method> methods = known.get(name);
    return methods != null ? methods : known.computeIfAbsent(name, unused -> find(type, name));
  }

  private static List<Method> find(Class<?> type, String name) {
    List<Method> found = named(type.getMethods(), name);
    for (Class<?> owner = type; found.isEmpty() && owner != null; owner = owner.getSuperclass()) {
      found = named(owner.getDeclaredMethods(), name);
    }
    return found;
  }

  private static List<Method> named(Method[] methods, String name) {
    return Stream.of(methods)
        .filter(method -> method.getName().equals(name) && method.trySetAccessible())
        .toList();
  }

  private static boolean accepts(Method method, Object[] args) {
    if (method.getParameterCount() != args.length) {
      return false;
    }
    for (int i = 0; i < args.length; i++) {
      Class<?> wanted = method.getParameterTypes()[i];
      if (!wanted.isPrimitive() && !wanted.isInstance(args[i])) {
        return false;
      }
    }
    return true;
  }
}
