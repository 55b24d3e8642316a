package dev.lifeboat.core.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.job.Units;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Runs the tuner against a simulated link, in simulated time. */
class TunerTest {
    private static final long CHUNK = 10L * Units.MIB;

    private record Request(long start, long end) {}

    private final PriorityQueue<Request> running = new PriorityQueue<>(Comparator.comparingLong(Request::end));
    private final Random noise = new Random(1);
    private Tuner tuner = new Tuner(TransferSettings.AUTOMATIC, 0);
    private long now;

    @Test
    void growsWhileEachConnectionIsTheBottleneck() {
        assertThat(simulate(8, 10_000, 600)).last().isEqualTo(Tuner.HIGHEST_LIMIT);
    }

    @Test
    void staysLowWhenConnectionsShareOneBottleneckHoweverLongItRuns() {
        assertThat(Collections.max(simulate(400, 300, 50_000))).isLessThanOrEqualTo(6);
    }

    @Test
    void settlesJustAboveWhatFillsTheLinkAndFollowsAChange() {
        assertThat(median(simulate(8, 160, 3000))).isBetween(20, 30);
        assertThat(median(simulate(8, 40, 3000))).isBetween(5, 8);
        assertThat(median(simulate(2, 40, 3000))).isBetween(20, 30);
    }

    @Test
    void comesDownFromAGuessThatWasTooHigh() {
        IntStream.range(0, 27).forEach(i -> tuner.widen());
        assertThat(median(simulate(8, 2, 10_000))).isLessThanOrEqualTo(5);
        assertThat(tuner.widen()).isFalse();
    }

    @Test
    void distantStorageStartsWideUnlessTheUserHasSetALimit() {
        Duration far = Duration.ofMillis(90);
        TransferSettings defaults = TransferSettings.DEFAULTS;
        assertThat(new Gate(defaults, far, () -> {}).limit()).isEqualTo(Tuner.HIGHEST_LIMIT);
        assertThat(new Gate(defaults, Duration.ofMillis(2), () -> {}).limit()).isEqualTo(Tuner.FIRST_LIMIT);
        assertThat(new Gate(defaults.withParallel(5), far, () -> {}).limit()).isEqualTo(5);
        assertThat(new Gate(defaults.withLimitRate(1000), far, () -> {}).limit())
                .isEqualTo(Tuner.FIRST_LIMIT);
    }

    @Test
    void throttlingHalvesEvenAFixedLimitOnceAndRecoveryIsGradual() {
        tuner = new Tuner(16, 0);
        tuner.started(16);
        now = 10;
        tuner.throttled(1, now);
        tuner.throttled(2, now);
        assertThat(tuner.limit()).isEqualTo(8);
        assertThat(simulate(8, 10_000, 400).stream().distinct()).containsExactly(8, 9, 10, 11, 12, 13, 14, 15, 16);
    }

    /** The limit after each request. Rates are in MiB/s, and vary by a tenth. */
    private List<Integer> simulate(double perConnection, double link, int requests) {
        List<Integer> limits = new ArrayList<>();
        for (int i = 0; i < requests; i++) {
            while (running.size() < tuner.limit()) {
                double rate = Math.min(perConnection, link / tuner.limit()) * (0.9 + 0.2 * noise.nextDouble());
                running.add(new Request(now, now + (long) (1e9 * CHUNK / Units.MIB / rate)));
                tuner.started(running.size());
            }
            Request done = running.remove();
            now = done.end();
            tuner.succeeded(done.start(), now, CHUNK);
            limits.add(tuner.limit());
        }
        return limits;
    }

    private static int median(List<Integer> limits) {
        List<Integer> settled = limits.stream().skip(limits.size() / 2).sorted().toList();
        return settled.get(settled.size() / 2);
    }
}
