package dev.lifeboat.core;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.type;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.GeneralCodingRules.NO_CLASSES_SHOULD_ACCESS_STANDARD_STREAMS;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.lifeboat.core.server.ServerVersion;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    /** Each package may use only those before it. */
    private static final List<String> ORDER = Stream.of(
                    "job",
                    "storage",
                    "transfer",
                    "repository",
                    "xbstream",
                    "xbcloud",
                    "sql",
                    "catalog",
                    "server",
                    "rows",
                    "dump",
                    "restore",
                    "interchange",
                    "physical",
                    "binlog",
                    "recovery",
                    "config",
                    "operations")
            .map(name -> "dev.lifeboat.core." + name + "..")
            .toList();

    private static final JavaClasses CORE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.lifeboat.core");

    @Test
    void everyPackageHasItsPlaceInTheOrder() {
        classes().should().resideInAnyPackage(ORDER.toArray(String[]::new)).check(CORE);
    }

    @Test
    void packagesUseOnlyThoseBeforeThem() {
        for (int i = 1; i < ORDER.size(); i++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(ORDER.subList(0, i).toArray(String[]::new))
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage(ORDER.get(i))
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
}
