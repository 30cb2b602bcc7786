# The rows of `run` that put spark-perf beside an ordinary suite: another framework or build tool, watching, and the gate.
# Starting Spark is what takes time, so each start serves several checks.

docs=$here/../docs
frozen=src/test/resources/spark-perf/frozen-findings.txt
baseline=src/test/resources/spark-perf/revenue.baseline

fail() {
  cat "$log"
  echo "FAILED: $*"
  exit 1
}

# green COMMAND... and red COMMAND... keep its output for `says`.
green() { logged "$@" || fail "it was red: $*"; }
red() { ! logged "$@" || fail "it was green: $*"; }
logged() {
  log=$project.logs/$((++step))
  echo "--- at $SECONDS s: $*"
  "$@" >"$log" 2>&1
}

says() { grep -qE -- "$1" "$log" || fail "the console lacks: $1"; }
says_not() { ! grep -qE -- "$1" "$log" || fail "the console has: $1"; }
same() { [ "$1" = "$2" ] || fail "expected $2, but got $1"; }
reported() { same "$(jq -c "$1" "$report/results.json")" "$2"; }

# Makes the project from these folders, and goes there.
assemble() {
  rm -rf "$project" "$project.logs"
  mkdir -p "$project" "$project.logs"
  for part in shared "$@"; do
    cp -r "$here/consumers/$part/." "$project"
  done
  log=/dev/null step=0
  cd "$project"
}

# blocks LANGUAGE TEXT FILE... prints the manual's code blocks in that language that have the text.
blocks() {
  awk -v fence='```'"$1" -v text="$2" '
    /^ *```/ { if (inside && (text == "" || index(block, text))) printf "%s", block; inside = ($1 == fence); block = ""; next }
    { block = block $0 "\n" }' "${@:3}" | grep ''
}

assemble_maven() {
  assemble "$@"
  report=target/spark-perf
  blocks xml SparkPerfGate "$docs"/*.md >step.xml
  same "$(grep -c '<plugin>' step.xml)" 1
  sed -i -e '/gate step here/r step.xml' pom.xml
  rm step.xml
}

maven() { mvn -B -ntp "$@"; }

# For the gate on its own, which starts faster without Maven.
gate() { java -XX:TieredStopAtLevel=1 -cp "$(cat target/classpath)" "$@" dev.sparkperf.assertions.SparkPerfGate; }
write_classpath=(dependency:build-classpath -Dmdep.outputFile=target/classpath)

# Each test of these XML reports whose class is in the package shop, and how it ended.
outcomes() {
  cat "$@" | tr '\n' ' ' | grep -oE '<testcase [^>]*>\s*(<(failure|error|skipped))?' | grep 'classname="shop\.' |
    sed -E 's/ time="[^"]*"//; s#/?>\s*##' | sort
}

left_nothing() {
  says_not 'spark-perf:'
  same "$(find . -path '*/spark-perf/*' -type f ! -name production.yaml)" ''
  [ ! -e "$1" ] || fail "$1 was made"
}

# The one finding is the planted mistake, at its line, and these tests reach it.
found_once() {
  local source
  source=$(grep -rn '// planted' src/main)
  reported '[.watched.findings[] | [.finding.pitfall, .finding.at.file, .finding.at.line, .tests]]' \
    "[[\"SINGLE_PARTITION\",\"$(basename "${source%%:*}")\",$(cut -d: -f2 <<<"$source"),$1]]"
  reported '.watched.faults' '[]'
}

checked() { reported '[.tests[] | [.name, .outcome]] | sort' "$1"; }

# Takes the command that runs the gate alone. The finding is frozen before and after.
gate_judges() {
  green "$@"
  says 'the gate passed'

  cp "$frozen" "$project.kept"
  grep -v '^SINGLE_PARTITION' "$project.kept" >"$frozen"
  red "$@"
  says 'SINGLE_PARTITION'
  says "$advice -Dsparkperf.update=true"
  cp "$project.kept" "$frozen"

  sed -i 's/2TB/3TB/' src/test/resources/spark-perf/production.yaml
  red "$@"
  says 'is stale'
  sed -i 's/3TB/2TB/' src/test/resources/spark-perf/production.yaml
}

row_junit4() {
  assemble_maven java junit4
  advice='mvn test'
  green maven test "${write_classpath[@]}" -Dtest='shop/*Test,names/*Test'
  left_nothing "$report"
  unwatched=$(outcomes target/surefire-reports/*.xml)
  same "$(wc -l <<<"$unwatched")" 4
  rm -r target/surefire-reports

  green maven verify -Dsparkperf.watch=true -Dsparkperf.pitfalls=fail -Dsparkperf.update=true
  says 'spark-perf: 3 tests'
  says 'the gate passed'
  same "$(outcomes target/surefire-reports/*.xml)" "$unwatched"
  found_once '["OrdersTest > ranksOrders","RankingTest > keepsEveryOrder"]'
  checked '[["JUnit4ChecksTest > expectsAFailure","WITH_A_FAILED_CHECK"],["JUnit4ChecksTest > shufflesOnce","WITH_PASSED_CHECKS"],["TestNgChecksTest > keepsItsPlan","WITH_PASSED_CHECKS"]]'
  [ -f "$baseline" ] || fail "no baseline was written"
  gate_judges gate

  red maven verify -Dsparkperf.watch=true -Dtest='names/*Test'
  says 'is stale: an earlier build left it'
  green maven verify -DskipTests -Dsparkperf.watch=true -Dsparkperf.pitfalls=fail
  says 'the gate is skipped'
  rm -r "$report"
  red maven verify -Dsparkperf.watch=true -Dtest='names/*Test' -DskipTests=false
  says 'saw no query'
  green maven verify -Dmaven.test.skip
  says 'the gate is skipped'
}

row_scalatest() {
  assemble_maven scalatest
  advice='mvn test'
  green maven test "${write_classpath[@]}" -DwildcardSuites=shop,names -Djunitxml=.
  left_nothing "$report"
  unwatched=$(outcomes target/scalatest-reports/*.xml)
  same "$(wc -l <<<"$unwatched")" 4
  rm -r target/scalatest-reports

  mkdir .mvn
  printf '%s\n' -Dsparkperf.watch=true -Dsparkperf.pitfalls=fail >.mvn/maven.config
  # The folder is the default one. Its spaces have to survive the way from Maven to the tests.
  red maven verify -Djunitxml=. -Dsparkperf.baselineDir="$PWD/src/test/resources/spark-perf"
  says 'All tests passed'
  says 'spark-perf: 2 tests'
  says 'exec-maven-plugin.*spark-perf'
  says 'SINGLE_PARTITION'
  same "$(outcomes target/scalatest-reports/*.xml)" "$unwatched"
  found_once '["OrdersSuite > ranks orders","RankingSpec > A ranking should keep every order"]'
  checked '[["ChecksSuite > expects a failure","WITH_A_FAILED_CHECK"],["ChecksSuite > shuffles once","WITH_PASSED_CHECKS"]]'

  green gate -Dsparkperf.update=true
  gate_judges gate
  rm -r "$report"
  red gate
  says 'saw no query'
}

row_gradle() {
  assemble java gradle
  report=build/spark-perf
  advice='gradle test'
  build() { gradle --console=plain --configuration-cache --build-cache "$@"; }
  # With a home of its own, the row stops no daemon but its own.
  export GRADLE_USER_HOME=$here/target/gradle-home
  trap 'gradle --stop >/dev/null' EXIT
  rm -rf "$GRADLE_USER_HOME/caches/build-cache-1"
  # What Maven has resolved for the other rows is not downloaded again.
  mkdir -p "$GRADLE_USER_HOME"
  echo 'allprojects { repositories { mavenLocal() } }' >"$GRADLE_USER_HOME/init.gradle"
  blocks kotlin '' "$docs/gradle.md" | cat - forks.gradle.kts >build.gradle.kts

  green build test --tests 'shop.*'
  left_nothing "$report/index.html"
  unwatched=$(outcomes build/test-results/test/*.xml)
  same "$(wc -l <<<"$unwatched")" 3

  blocks properties systemProp "$docs/gradle.md" >>gradle.properties
  green build check -Dsparkperf.update=true
  says 'spark-perf: 2 tests'
  says 'the gate passed'
  same "$(outcomes build/test-results/test/*.xml)" "$unwatched"
  found_once '["OrdersTest > ranksOrders","RankingTest > keepsEveryOrder"]'
  checked '[["BudgetTest > keepsItsPlan","PASSED"],["ChecksTest > runsOneAction","WITH_PASSED_CHECKS"]]'
  [ -f "$baseline" ] && [ ! -e target ] || fail "no baseline was written, or target was"
  gate_judges build sparkPerfGate -x test

  # The same daemon makes a new report, and its console has the message.
  rm "$baseline"
  red build test --tests BudgetTest
  says '^ +.*record it with gradle test -Dsparkperf.update=true'
  checked '[["BudgetTest > keepsItsPlan","FAILED"]]'

  skips_all_but_updates
  rm build.gradle.kts
  blocks groovy '' "$docs/gradle.md" >build.gradle
  skips_all_but_updates
}

skips_all_but_updates() {
  rm -rf "$report"
  green build build -x test
  says ':sparkPerfGate SKIPPED'
  red build test --tests NoSparkTest check
  says 'saw no query'
  red build test --tests NoSparkTest check
  says 'Reusing configuration cache'
  says ':test UP-TO-DATE'
  green build test --tests NoSparkTest -Dsparkperf.update=true
  green build test --tests NoSparkTest -Dsparkperf.update=true
  says ':test$'
}
