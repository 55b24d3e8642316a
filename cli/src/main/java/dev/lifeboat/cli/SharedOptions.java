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

    /** The flags of all the command's mixins, over the environment and the profile. */
    final Settings settings() {
        Settings settings = profile().settings();
        for (CommandSpec mixin : mixee.mixins().values()) {
            if (mixin.userObject() instanceof SharedOptions options) {
                settings = options.over(settings);
            }
        }
        return settings;
    }

    final boolean commandHas(Class<? extends SharedOptions> type) {
        return mixee.mixins().values().stream().map(CommandSpec::userObject).anyMatch(type::isInstance);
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
