package dev.lifeboat.core;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.type;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.GeneralCodingRules.NO_CLASSES_SHOULD_ACCESS_STANDARD_STREAMS;
import static java.util.Map.entry;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.lifeboat.core.server.ServerVersion;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    /** What each package may use, besides what those use. */
    private static final Map<String, String> USES = Map.ofEntries(
            entry("job", ""),
            entry("io", "job"),
            entry("storage", "io"),
            entry("transfer", "storage"),
            entry("repository", "transfer"),
            entry("xbstream", "repository"),
            entry("sql", "io"),
            entry("catalog", "sql"),
            entry("server", "sql repository"),
            entry("vendor", "server"),
            entry("rows", "catalog server"),
            entry("dump", "rows"),
            entry("logical", "dump"),
            entry("load", "rows"),
            entry("source", "load logical"),
            entry("export", "logical"),
            entry("physical", "xbstream vendor source"),
            entry("binlog", "vendor load logical"),
            entry("recovery", "physical binlog"),
            entry("compare", "recovery"),
            entry("config", "physical"),
            entry("operations", "compare export config"));

    private static final JavaClasses CORE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.lifeboat.core");

    @Test
    void everyPackageIsListed() {
        classes().should().resideInAnyPackage(patterns(USES.keySet())).check(CORE);
    }

    @Test
    void packagesUseOnlyWhatIsListedForThem() {
        for (String name : USES.keySet()) {
            Set<String> forbidden = new HashSet<>(USES.keySet());
            allowedTo(name).forEach(forbidden::remove);
            noClasses()
                    .that()
                    .resideInAnyPackage(patterns(Set.of(name)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(patterns(forbidden))
                    .check(CORE);
        }
    }

    @Test
    void versionsAreComparedOnlyByTheTableOfCapabilities() {
        // XtraBackup has versions of its own, and ReplayPlan copies one.
        noClasses()
                .that()
                .haveNameNotMatching(".*\\.(ServerVersion|Capability|BackupTool|ReplayPlan)")
                .should()
                .callMethodWhere(
                        target(owner(type(ServerVersion.class))).and(target(nameMatching("major|minor|patch|number"))))
                .check(CORE);
    }

    @Test
    void coreNeverPrints() {
        NO_CLASSES_SHOULD_ACCESS_STANDARD_STREAMS.check(CORE);
    }

    @Test
    void cloudSdksStayBehindTheStorageInterface() {
        noClasses()
                .that()
                .resideOutsideOfPackages("..storage.s3..", "..storage.gcs..", "..storage.azure..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("software.amazon..", "com.google.cloud..", "com.azure..")
                .check(CORE);
    }

    private static Stream<String> allowedTo(String name) {
        return name.isEmpty()
                ? Stream.empty()
                : Stream.concat(
                        Stream.of(name),
                        Pattern.compile(" ").splitAsStream(USES.get(name)).flatMap(ArchitectureTest::allowedTo));
    }

    private static String[] patterns(Set<String> names) {
        return names.stream().map(name -> "dev.lifeboat.core." + name + "..").toArray(String[]::new);
    }
}
