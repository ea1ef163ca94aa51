<?xml version="1.0" encoding="UTF-8"?>
<!-- Libraries with their published tests, and what those need. tests/jvm/compare_libraries.sh fetches them. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>landspout</groupId>
  <artifactId>libraries</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.commons</groupId><artifactId>commons-lang3</artifactId><version>3.17.0</version>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId><artifactId>commons-lang3</artifactId><version>3.17.0</version>
      <classifier>tests</classifier>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId><artifactId>commons-collections4</artifactId><version>4.4</version>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId><artifactId>commons-collections4</artifactId><version>4.4</version>
      <classifier>tests</classifier>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId><artifactId>commons-text</artifactId><version>1.12.0</version>
    </dependency>
    <dependency>
      <groupId>org.easymock</groupId><artifactId>easymock</artifactId><version>5.6.0</version>
    </dependency>
    <dependency>
      <groupId>org.junit-pioneer</groupId><artifactId>junit-pioneer</artifactId><version>1.9.1</version>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId><artifactId>junit-platform-console-standalone</artifactId>
      <version>1.11.4</version>
    </dependency>
  </dependencies>
</project>
