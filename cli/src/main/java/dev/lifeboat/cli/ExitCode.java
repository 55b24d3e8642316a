package dev.lifeboat.cli;

import dev.lifeboat.core.job.Failure;

/** What the program's exit status tells a script. */
final class ExitCode {
    static final int OK = 0;
    static final int FAILED = 1;
    static final int USAGE = 2;
    static final int INEXACT = 3;
    static final int DAMAGED = 4;
    static final int REFUSED = 5;
    static final int UNREACHABLE = 6;
    static final int INTERRUPTED = 130;
    static final int TERMINATED = 143;

    private ExitCode() {}

    static int of(Failure failure) {
        return switch (failure.kind()) {
            case FAILED -> FAILED;
            case USAGE -> USAGE;
            case DAMAGED -> DAMAGED;
            case REFUSED -> REFUSED;
            case UNREACHABLE -> UNREACHABLE;
            case CANCELLED -> INTERRUPTED;
        };
    }
}
