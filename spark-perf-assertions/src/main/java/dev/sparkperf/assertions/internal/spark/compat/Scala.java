package dev.sparkperf.assertions.internal.spark.compat;

import static dev.sparkperf.assertions.internal.spark.compat.Views.view;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Converts Scala's values, through calls that link on 2.12 and 2.13 alike. */
public final class Scala {
  private Scala() {}

  public static <T> Optional<T> optional(scala.Option<T> option) {
    return option.isDefined() ? Optional.ofNullable(option.get()) : Optional.empty();
  }

  public static <K, V> Map<K, V> map(scala.collection.Map<K, V> map) {
    Map<K, V> entries = new LinkedHashMap<>();
    for (scala.collection.Iterator<scala.Tuple2<K, V>> pairs = map.iterator(); pairs.hasNext(); ) {
      scala.Tuple2<K, V> pair = pairs.next();
      entries.put(pair._1(), pair._2());
    }
    return entries;
  }

  /** A Scala list, which is a {@code Seq} in every version. */
  public static Object seq(List<?> elements) {
    Object result = scala.collection.immutable.Nil$.MODULE$;
    for (int i = elements.size() - 1; i >= 0; i--) {
      result = view(result, Core.ScalaList.class).prepend(elements.get(i));
    }
    return result;
  }

  public static Object emptyMap() {
    return scala.collection.immutable.Map$.MODULE$.empty();
  }

  /** Of a Scala or Java collection, or an array. */
  public static List<Object> elements(Object collection) {
    List<Object> elements = new ArrayList<>();
    if (collection instanceof scala.collection.Iterable<?> iterable) {
      for (scala.collection.Iterator<?> iterator = iterable.iterator(); iterator.hasNext(); ) {
        elements.add(iterator.next());
      }
    } else if (collection instanceof Object[] array) {
      Collections.addAll(elements, array);
    } else {
      ((Iterable<?>) collection).forEach(elements::add);
    }
    return elements;
  }

  /** Of a collection of pairs. */
  static Map<Object, Object> entries(Object pairs) {
    Map<Object, Object> entries = new LinkedHashMap<>();
    for (Object element : elements(pairs)) {
      scala.Tuple2<?, ?> pair = (scala.Tuple2<?, ?>) element;
      entries.put(pair._1(), pair._2());
    }
    return entries;
  }

  static boolean isCollection(Class<?> type) {
    return type.isArray()
        || scala.collection.Iterable.class.isAssignableFrom(type)
        || Iterable.class.isAssignableFrom(type)
        || Map.class.isAssignableFrom(type);
  }
}
