package dev.sparkperf.assertions.internal.spark.watch;

import static java.util.stream.Collectors.toSet;

import dev.sparkperf.assertions.internal.model.SourceLine;
import dev.sparkperf.assertions.internal.spark.compat.SparkClass;
import dev.sparkperf.assertions.internal.spark.lines.Mark;
import dev.sparkperf.assertions.internal.spark.lines.UsersCode;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.xbean.asm9.ClassReader;
import org.apache.xbean.asm9.Opcodes;
import org.apache.xbean.asm9.tree.AbstractInsnNode;
import org.apache.xbean.asm9.tree.ClassNode;
import org.apache.xbean.asm9.tree.FieldInsnNode;
import org.apache.xbean.asm9.tree.LdcInsnNode;
import org.apache.xbean.asm9.tree.LineNumberNode;
import org.apache.xbean.asm9.tree.MethodInsnNode;
import org.apache.xbean.asm9.tree.MethodNode;

/**
 * Tells {@code repartition(sc.defaultParallelism)} on {@code local[1]} from {@code repartition(1)}.
 * Their plans are the same, so it reads the compiled code that made the call.
 */
final class PartitionCounts {
  private static final TreeNodeTag<Boolean> DERIVED = new TreeNodeTag<>("sparkperf.derivedCount");

  /** Methods and settings whose value is larger in production. */
  private static final Set<String> OF_THE_CLUSTER =
      Set.of(
          "defaultParallelism",
          "leafNodeDefaultParallelism",
          "numShufflePartitions",
          "getNumPartitions",
          "spark.default.parallelism",
          "spark.sql.shuffle.partitions");

  private static final ClassValue<Set<Integer>> DERIVED_AT =
      new ClassValue<>() {
        @Override
        protected Set<Integer> computeValue(Class<?> type) {
          return linesThatDerive(type);
        }
      };

  private PartitionCounts() {}

  /** Tells that this thread has just built the plan. */
  static void noteBuilding(LogicalPlan plan) {
    if (SparkClass.REPARTITION.matches(plan)
        && UsersCode.innermostFrame()
            .filter(call -> DERIVED_AT.get(call.getDeclaringClass()).contains(call.getLineNumber()))
            .isPresent()) {
      plan.setTagValue(DERIVED, true);
    }
  }

  /** The lines of a job whose number of partitions follows the test's session or its rows. */
  static Set<SourceLine> derivedIn(JobPart job) {
    return job.nodes().stream()
        .filter(node -> node.getTagValue(DERIVED).isDefined())
        .flatMap(node -> Mark.lineOf(node).stream())
        .collect(toSet());
  }

  private static Set<Integer> linesThatDerive(Class<?> type) {
    ClassNode compiled = new ClassNode();
    try (InputStream bytes =
        type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
      new ClassReader(bytes).accept(compiled, ClassReader.SKIP_FRAMES);
    } catch (IOException | IllegalArgumentException generatedOrTooNew) {
      return Set.of();
    }
    boolean asksTheCluster =
        compiled.methods.stream()
            .flatMap(PartitionCounts::names)
            .anyMatch(OF_THE_CLUSTER::contains);
    return compiled.methods.stream()
        .filter(method -> asksTheCluster || steps(method).anyMatch(PartitionCounts::countsRows))
        .flatMap(PartitionCounts::steps)
        .filter(PartitionCounts::passesAComputedCount)
        .flatMap(call -> backFrom(call).filter(LineNumberNode.class::isInstance).limit(1))
        .map(line -> ((LineNumberNode) line).line)
        .collect(toSet());
  }

  private static Stream<AbstractInsnNode> steps(MethodNode method) {
    return Stream.of(method.instructions.toArray());
  }

  private static Stream<AbstractInsnNode> backFrom(AbstractInsnNode step) {
    return Stream.iterate(step.getPrevious(), Objects::nonNull, AbstractInsnNode::getPrevious);
  }

  private static Stream<String> names(MethodNode method) {
    return steps(method)
        .map(
            step ->
                step instanceof MethodInsnNode call
                    ? call.name
                    : step instanceof LdcInsnNode constant ? constant.cst.toString() : "");
  }

  private static boolean countsRows(AbstractInsnNode step) {
    return step instanceof MethodInsnNode call
        && call.owner.startsWith("org/apache/spark/")
        && (call.name + call.desc).equals("count()J");
  }

  /**
   * Columns may follow the count, so that is the nearest number which sizes or indexes no array.
   */
  private static boolean passesAComputedCount(AbstractInsnNode step) {
    if (!(step instanceof MethodInsnNode call
        && call.name.matches("coalesce|repartition(ByRange)?")
        && call.desc.startsWith("(I"))) {
      return false;
    }
    Stream<AbstractInsnNode> before = backFrom(call).filter(earlier -> earlier.getOpcode() >= 0);
    return (call.desc.startsWith("(I)") ? before : before.filter(PartitionCounts::givesACount))
        .findFirst()
        .filter(count -> !isConstant(count))
        .isPresent();
  }

  private static boolean givesACount(AbstractInsnNode step) {
    if (isConstant(step)) {
      return step.getNext().getOpcode() != Opcodes.ANEWARRAY
          && step.getPrevious().getOpcode() != Opcodes.DUP;
    }
    return step.getOpcode() == Opcodes.ILOAD
        || step.getOpcode() == Opcodes.L2I
        || (step instanceof FieldInsnNode field && field.desc.equals("I"))
        || (step instanceof MethodInsnNode call && call.desc.endsWith(")I"))
        || step.getOpcode() == Opcodes.IMUL
        || step.getOpcode() == Opcodes.IADD;
  }

  private static boolean isConstant(AbstractInsnNode step) {
    int code = step.getOpcode();
    return (code >= Opcodes.ICONST_0 && code <= Opcodes.ICONST_5)
        || code == Opcodes.BIPUSH
        || code == Opcodes.SIPUSH;
  }
}
