package dev.lifeboat.cli;

import dev.lifeboat.core.operations.Preload;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** The program's entry point. */
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        // Answered before picocli loads, which alone takes longer than the runtime does to start.
        if (args.length == 1 && (args[0].equals("--version") || args[0].equals("-V") || args[0].equals("version"))) {
            System.out.println(version());
            System.exit(System.out.checkError() ? ExitCode.FAILED : ExitCode.OK);
        }
        Arguments arguments = new Arguments(List.of(args));
        Logging.configure(arguments.has("--verbose") || arguments.has("-v"));
        // Standard output may carry a backup, and a library's stray line would corrupt it.
        System.setOut(System.err);
        preload(arguments.command().orElse(""));
        System.exit(RootCommand.execute(arguments, Host.system()));
    }

    private static void preload(String command) {
        if (Set.of("backup", "restore", "import").contains(command)) {
            Preload.forServer();
        }
        if (Set.of("backup", "restore", "put", "get").contains(command)) {
            Preload.forRepository();
        }
    }

    static String version() {
        String number = Main.class.getPackage().getImplementationVersion();
        return "lifeboat ".concat(Objects.requireNonNullElse(number, "(unpackaged)"));
    }
}
