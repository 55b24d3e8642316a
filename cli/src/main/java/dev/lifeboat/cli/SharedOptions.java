package dev.lifeboat.cli;

import dev.lifeboat.core.config.Settings;
import java.util.Map;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Flags that several commands share. Whatever they leave unset, the environment and then the profile fill. */
abstract class SharedOptions {
    @Spec(Spec.Target.MIXEE)
    CommandSpec mixee;

    /** Lays these flags over {@code lower}. */
    abstract Settings over(Settings lower);

    final Settings settings() {
        return over(profile().settings());
    }

    final ProfileMixin profile() {
        return command().profile;
    }

    final Map<String, String> environment() {
        return command().host().environment();
    }

    private Subcommand<?> command() {
        return (Subcommand<?>) mixee.userObject();
    }
}
