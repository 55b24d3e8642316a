package dev.lifeboat.bench;

import com.google.errorprone.annotations.FormatMethod;
import dev.lifeboat.core.job.Units;
import java.util.Locale;

/** Prints figures as they arrive, and says of each target whether it was met. */
final class Report {
    private Report() {}

    static void heading(String title) {
        print("%n== %s (%d cores)", title, Runtime.getRuntime().availableProcessors());
    }

    static Measurement row(String contender, Measurement run) {
        print("%-52s %s", contender, figures(run));
        return run;
    }

    /** A row with the rate at which {@code bytes} moved. */
    static Measurement row(String contender, Measurement run, long bytes) {
        print("%-52s %s %7.1f MiB/s", contender, figures(run), bytes / run.seconds() / Units.MIB);
        return run;
    }

    /** For two ratios to a run that is otherwise the same. */
    static void changes(String what, double serverCpu, double seconds) {
        print("%-40s server CPU %+4.0f%%, time %+4.0f%%", what, 100 * (serverCpu - 1), 100 * (seconds - 1));
    }

    static void ratio(String what, double measured) {
        print("     %s: %.2f", what, measured);
    }

    static void atLeast(String what, double measured, double target) {
        print("%-4s %s: %.2f (target: at least %.2f)", measured >= target ? "met" : "MISS", what, measured, target);
    }

    static void atMost(String what, double measured, double target) {
        print("%-4s %s: %.2f (target: at most %.2f)", measured <= target ? "met" : "MISS", what, measured, target);
    }

    private static String figures(Measurement run) {
        return String.format(
                Locale.ROOT, "%8.2f s %8.2f s CPU %5.0f MB RSS", run.seconds(), run.cpuSeconds(), run.rssMb());
    }

    @FormatMethod
    private static void print(String format, Object... values) {
        System.out.println(String.format(Locale.ROOT, format, values));
    }
}
