package dev.lifeboat.it.physical;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.lifeboat.it.fixture.Containers;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.testcontainers.containers.BindMode;
import org.testcontainers.containers.Container.ExecResult;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.utility.MountableFile;

/** Streams of the real xtrabackup. It exists only as Percona's image, so this is the one test that needs Docker. */
class PerconaIT {
    @Test
    void aCompressedFullBackupAndAnIncrementExtractAndPrepare() throws Exception {
        assumeTrue(Containers.available(), "xtrabackup needs a Docker engine");
        Repo repo = Repo.folder();
        Path folder = Scratch.folder();
        try (GenericContainer<?> mysql = new GenericContainer<>("percona/percona-server:8.4");
                GenericContainer<?> tool = new GenericContainer<>("percona/percona-xtrabackup:8.4")) {
            mysql.withEnv("MYSQL_ALLOW_EMPTY_PASSWORD", "1")
                    .waitingFor(Wait.forLogMessage(".*ready for connections.*port: 3306 .*", 1))
                    .withStartupTimeout(Duration.ofMinutes(5))
                    .start();
            tool.withVolumesFrom(mysql, BindMode.READ_WRITE)
                    .withCreateContainerCmdModifier(
                            create -> create.withUser("root").withEntrypoint("sleep"))
                    .withCommand("infinity")
                    .start();
            String backup = "xtrabackup --backup --user=root --socket=/var/lib/mysql/mysql.sock --stream=xbstream ";

            run(
                    mysql,
                    "mysql -uroot -e \"CREATE DATABASE shop; CREATE TABLE shop.t (id INT PRIMARY KEY) COMPRESSION='zlib'; INSERT INTO shop.t VALUES (1)\"");
            run(tool, backup + "--compress --extra-lsndir=/tmp/lsn > /tmp/full.xb");
            run(mysql, "mysql -uroot -e 'INSERT INTO shop.t VALUES (2)'");
            run(tool, backup + "--incremental-basedir=/tmp/lsn > /tmp/inc.xb");

            for (String name : List.of("full", "inc")) {
                tool.copyFileFromContainer(
                        "/tmp/" + name + ".xb", folder.resolve("stream").toString());
                Lifeboat.command("put", repo, name)
                        .stdin(folder.resolve("stream"))
                        .succeed();
                Lifeboat.succeed("get", repo, name, "--extract", folder.resolve(name));
                tool.copyFileToContainer(MountableFile.forHostPath(folder.resolve(name)), "/tmp/" + name);
            }
            assertThat(Lifeboat.succeed("show", repo, "inc", "--json")
                            .json()
                            .get("parent")
                            .asText())
                    .isEqualTo("full");

            run(
                    tool,
                    "xtrabackup --defaults-file=/tmp/full/backup-my.cnf --prepare --target-dir=/tmp/full --apply-log-only");
            run(
                    tool,
                    "xtrabackup --defaults-file=/tmp/full/backup-my.cnf --prepare --target-dir=/tmp/full --incremental-dir=/tmp/inc");
            run(
                    tool,
                    "mv /tmp/full /var/lib/mysql/.restored && chown -R --reference=/var/lib/mysql/ibdata1 /var/lib/mysql/.restored");
            run(
                    mysql,
                    "mysqld --no-defaults --daemonize --datadir=/var/lib/mysql/.restored --skip-networking --mysqlx=OFF --socket=/tmp/restored.sock --log-error=/tmp/restored.log");
            assertThat(run(mysql, "mysql -uroot -S /tmp/restored.sock -Nse 'SELECT id FROM shop.t'"))
                    .isEqualTo("1\n2\n");
        }
    }

    private static String run(GenericContainer<?> container, String script) throws IOException, InterruptedException {
        ExecResult result = container.execInContainer("sh", "-c", script);
        assertThat(result.getExitCode())
                .as("%s%n%s", script, result.getStderr())
                .isZero();
        return result.getStdout();
    }
}
