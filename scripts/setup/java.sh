# A JDK, Maven and Gradle, and all that the builds in scripts/setup/java download, so that tests run offline.
command -v javac >/dev/null || need_packages default-jdk-headless
command -v mvn >/dev/null || need_packages maven

home="$(realpath "$TOOLS")/java"
mkdir -p "$home"

# Debian's Gradle is too old for JUnit 5. conda-forge's runs on the JDK that is already here.
if [ ! -x "$home/gradle/bin/gradle" ]; then
  if ! command -v micromamba >/dev/null; then
    echo "The Java tests take Gradle from conda-forge: install micromamba, then run this again." >&2
    exit 1
  fi
  micromamba create -q -y -p "$home/gradle" -c conda-forge --no-deps gradle=9.2.0
fi
ln -sf "$home/gradle/bin/gradle" "$TOOLS/bin/gradle"

project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
cp scripts/setup/java/* "$project"
cd "$project"
mkdir -p src/test/java
echo 'class WarmTest { @org.junit.jupiter.api.Test void passes() {} }' >src/test/java/WarmTest.java
mvn -q -B -Dmaven.repo.local="$home/maven-repository" test
GRADLE_USER_HOME="$home/gradle-home" "$home/gradle/bin/gradle" -q --no-daemon test
