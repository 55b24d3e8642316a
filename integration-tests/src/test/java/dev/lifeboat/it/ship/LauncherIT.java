package dev.lifeboat.it.ship;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The launchers, started in the ways that an installation starts them. */
class LauncherIT {
    private final Path folder = Scratch.folder();

    @Test
    void workThroughLinksFromAPathWithSpacesUnderCron() throws IOException {
        Path program = Files.createDirectories(folder.resolve("my programs/life boat"));
        Command.of("cp", "-R", Lifeboat.PROGRAM.getParent(), program).succeed();
        Files.createSymbolicLink(
                program.resolve("lib"), Lifeboat.PROGRAM.getParent().resolveSibling("lib"));
        Files.createSymbolicLink(program.resolve("runtime"), Path.of(System.getProperty("java.home")));
        Path links = Files.createDirectory(folder.resolve("my links"));
        Files.createSymbolicLink(links.resolve("relative"), Path.of("../my programs/life boat/bin/lifeboat"));
        Path lifeboat = Files.createSymbolicLink(folder.resolve("lifeboat"), links.resolve("relative"));
        Path xbcloud = Files.createSymbolicLink(links.resolve("xbcloud"), program.resolve("bin/xbcloud"));
        Path home = Files.createDirectory(
                folder.resolve("home"),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("r-xr-xr-x")));
        List<String> cron = List.of("env", "-i", "HOME=" + home, "LIFEBOAT_JAVA_OPTS=-Duser.home=" + home);
        Path repo = folder.resolve("sauvegardes d'été *");

        Command.of(cron, lifeboat, "put", "-r", repo, "monday")
                .stdin(new byte[] {1, 2, 3})
                .in(home)
                .succeed();
        assertThat(repo.resolve("monday.manifest.json")).exists();
        assertThat(Command.of("env", "-i", lifeboat, "get", "-r", repo, "monday")
                        .succeed()
                        .stdoutBytes())
                .containsExactly(1, 2, 3);
        assertThat(Command.of(cron, xbcloud, "--help").succeed().stdout()).contains("xbcloud");
        assertThat(home).as("root may write anywhere, so see that nothing did").isEmptyDirectory();
    }

    @Test
    void statusStartsInASmallHeap() {
        assertThat(Lifeboat.command("status", "--help")
                        .javaOptions("-Xmx128m")
                        .succeed()
                        .stdout())
                .contains("status");
    }

    @Test
    void doctorSaysWhenTheClassDataArchiveNoLongerFits() {
        Path moved = folder.resolve("moved");
        Command.of("cp", "-R", Lifeboat.PROGRAM.getParent().getParent(), moved).succeed();

        assertThat(Lifeboat.run("doctor", Servers.mariadb()).stdout())
                .contains("server")
                .doesNotContain("speed-up-start");
        assertThat(Command.of(moved.resolve("bin/lifeboat"), "doctor", Servers.mariadb())
                        .run()
                        .stdout())
                .contains("speed-up-start");
    }

    @Test
    void theVersionLoadsNoCloudSdk() {
        Path loaded = folder.resolve("loaded");
        Result version = Lifeboat.command("--version")
                .env("LIFEBOAT_JAVA_OPTS", "-Xlog:class+load:file=" + loaded)
                .succeed();
        assertThat(version.stdout()).startsWith("lifeboat ");
        assertThat(loaded)
                .content()
                .contains("dev.lifeboat.cli.Main")
                .doesNotContain("software.amazon", "com.google.cloud");
    }
}
