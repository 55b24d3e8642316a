package dev.lifeboat.core.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Failure.Subject;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class WorkersTest {
    private final Job job = Job.silent();

    @Test
    void theFirstFailureStopsTheOthersAndIsTheOneReported() {
        Semaphore socket = new Semaphore(0);
        try (Workers workers = new Workers("test", job)) {
            workers.onAbort(socket::release);
            workers.start(socket::acquireUninterruptibly);
            workers.start(new CountDownLatch(1)::await);
            workers.start(() -> {
                throw Failure.damaged(Subject.STORAGE, "Chunk 7 is bad.", "Use another backup.");
            });
            assertThatThrownBy(workers::join).hasMessage("Chunk 7 is bad.");
        }
    }

    @Test
    void cancellingTheJobStopsThem() {
        try (Workers workers = new Workers("test", job)) {
            workers.start(new CountDownLatch(1)::await);
            job.cancel();
            assertThatThrownBy(workers::join)
                    .isInstanceOfSatisfying(
                            Failure.class, failure -> assertThat(failure.kind()).isEqualTo(Failure.Kind.CANCELLED));
        }
    }

    @Test
    void noThreadOutlivesClose() {
        AtomicBoolean ended = new AtomicBoolean();
        try (Workers workers = new Workers("test", job)) {
            workers.start(() -> {
                try {
                    new CountDownLatch(1).await();
                } finally {
                    ended.set(true);
                }
            });
        }
        assertThat(ended).isTrue();
    }
}
