package dev.lifeboat.cli;

import java.util.List;
import java.util.Objects;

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
        System.exit(RootCommand.execute(arguments, Host.system()));
    }

    static String version() {
        String number = Main.class.getPackage().getImplementationVersion();
        return "lifeboat ".concat(Objects.requireNonNullElse(number, "(unpackaged)"));
    }
}
