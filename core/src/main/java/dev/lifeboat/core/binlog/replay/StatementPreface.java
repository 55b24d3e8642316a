package dev.lifeboat.core.binlog.replay;

import dev.lifeboat.core.binlog.event.LoggedStatement;
import java.util.Optional;

/** Is shown each statement that a replay is about to run, and may have one of its own run first, in the same session. */
public interface StatementPreface {
    StatementPreface NONE = statement -> Optional.empty();

    /** A statement of ASCII that needs no current schema. */
    Optional<String> before(LoggedStatement statement);
}
