package dev.lifeboat.it.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.it.fixture.Cloud;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Minio;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Toxiproxy;
import eu.rekawek.toxiproxy.model.Toxic;
import eu.rekawek.toxiproxy.model.ToxicDirection;
import eu.rekawek.toxiproxy.model.ToxicList;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The built program on a bad network. Each fault strikes in mid-stream, and must end with identical bytes. */
class FaultsIT {
    private static final int CHUNK = 256 * Units.KIB;
    private static final byte[] BYTES = new byte[32 * CHUNK + 1];
    private static final int FIRST_PART = 4 * CHUNK;
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    /** Breaks something, and returns what mends it. */
    private interface Fault {
        AutoCloseable strike() throws Exception;
    }

    private interface Poison {
        Toxic add(ToxicList toxics, ToxicDirection direction) throws IOException;
    }

    static {
        new Random(1).nextBytes(BYTES);
    }

    /** Most of the time is spent waiting for the outage to pass, so the other faults run meanwhile. */
    @Test
    void everyFaultEndsWithIdenticalBytes() {
        try (Workers faults = new Workers("fault", Job.silent())) {
            faults.start(FaultsIT::restart);
            for (Cloud cloud : List.of(Servers.minio(), Servers.gcs(), Servers.azurite())) {
                faults.start(() -> outage(cloud, true));
                faults.start(() -> outage(cloud, false));
                faults.start(() -> {
                    poisoned(cloud, (toxics, way) -> toxics.resetPeer("reset", way, 0));
                    poisoned(cloud, (toxics, way) -> toxics.timeout("stall", way, 0));
                    poisoned(cloud, (toxics, way) -> toxics.limitData("cut", way, CHUNK / 2));
                });
            }
            faults.join();
        }
    }

    @Test
    void aKilledPutListsAsIncompleteAndLatestPassesOverIt() throws Exception {
        Repo repo = Servers.minio().newRepo();
        Lifeboat.command("put", repo, "whole").stdin(new byte[] {42}).succeed();
        try (Running put = startPut(repo, "killed")) {
            put.signal("KILL").await();
        }
        Map<String, String> states = new HashMap<>();
        Lifeboat.succeed("list", repo, "--json")
                .json()
                .forEach(entry -> states.put(
                        entry.get("name").asText(), entry.get("state").asText()));
        assertThat(states).isEqualTo(Map.of("whole", "complete", "killed", "incomplete"));
        assertThat(Lifeboat.succeed("get", repo, "latest").stdoutBytes()).containsExactly(42);
    }

    @Test
    void storageThatStaysAwayIsExit6() throws Exception {
        for (Cloud cloud : List.of(Servers.minio(), Servers.gcs(), Servers.azurite())) {
            try (Toxiproxy.Link link = Toxiproxy.to(cloud.port())) {
                link.proxy().disable();
                Result list = Lifeboat.run("list", cloud.newRepoVia(link.port()), "--retries", 1);
                assertThat(list.expectExit(6).stderr()).contains("after 2 attempts", "Check the network");
            }
        }
    }

    private static void outage(Cloud cloud, boolean duringPut) throws Exception {
        try (Toxiproxy.Link link = Toxiproxy.to(cloud.port())) {
            Fault outage = () -> {
                link.proxy().disable();
                Instant end = Instant.now().plusSeconds(30);
                return () -> {
                    await().atMost(PATIENCE).until(() -> Instant.now().isAfter(end));
                    link.proxy().enable();
                };
            };
            roundTrip(cloud.newRepoVia(link.port()), duringPut ? outage : null, duringPut ? null : outage);
        }
    }

    private static void poisoned(Cloud cloud, Poison poison) throws Exception {
        try (Toxiproxy.Link link = Toxiproxy.to(cloud.port())) {
            roundTrip(
                    cloud.newRepoVia(link.port()),
                    () -> poison.add(link.proxy().toxics(), ToxicDirection.UPSTREAM)::remove,
                    () -> poison.add(link.proxy().toxics(), ToxicDirection.DOWNSTREAM)::remove);
        }
    }

    private static void restart() throws Exception {
        try (Minio minio = Minio.start()) {
            Fault restart = () -> {
                minio.kill();
                return minio::startAgain;
            };
            roundTrip(minio.newRepo(), restart, restart);
        }
    }

    /** The pipes hold each run in mid-stream until its fault has struck, and a fault lasts until a retry shows. */
    private static void roundTrip(Repo repo, Fault duringPut, Fault duringGet) throws Exception {
        try (Running put = startPut(repo, "b");
                Workers feeder = new Workers("feeder", Job.silent())) {
            endure(
                    put,
                    duringPut,
                    () -> feeder.start(() -> {
                        try (OutputStream input = put.stdin()) {
                            input.write(BYTES, FIRST_PART, BYTES.length - FIRST_PART);
                        }
                    }));
            put.await().expectExit(0);
        }
        Path gate = Scratch.folder();
        String held = "\"$@\" | { dd bs=1 count=1 2>/dev/null; until [ -e \"$0/open\" ]; do sleep 0.1; done; cat; }";
        Command command = patient("get", repo, "b").under("bash", "-o", "pipefail", "-c", held, gate);
        try (Running get = command.stdout(gate.resolve("out")).start()) {
            get.until(() -> gate.resolve("out").toFile().length() > 0);
            endure(get, duringGet, gate.resolve("open").toFile()::mkdir);
            assertThat(get.await().expectExit(0).stdoutBytes()).isEqualTo(BYTES);
        }
    }

    private static void endure(Running run, Fault fault, Runnable resume) throws Exception {
        if (fault == null) {
            resume.run();
            return;
        }
        int seen = run.stderr().length();
        AutoCloseable mend = fault.strike();
        try (mend) {
            resume.run();
            run.until(() -> run.stderr().substring(seen).contains("Retrying"));
        }
    }

    /** Returns once the program has claimed the name and taken in the first chunks, which overfill any pipe. */
    private static Running startPut(Repo repo, String name) throws IOException {
        Running put =
                patient("put", repo, name, "--chunk-size", CHUNK).pipeStdin().start();
        put.stdin().write(BYTES, 0, FIRST_PART);
        put.stdin().flush();
        return put;
    }

    private static Command patient(Object... parts) {
        return Lifeboat.command(parts)
                .with("--stall-timeout", "3s", "--memory", "1M")
                .timeout(PATIENCE);
    }
}
