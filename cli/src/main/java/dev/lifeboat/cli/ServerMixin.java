package dev.lifeboat.cli;

import dev.lifeboat.core.config.Connections;
import dev.lifeboat.core.config.Group;
import dev.lifeboat.core.config.SecretSource;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.Tls;
import java.nio.file.Path;
import java.util.Stack;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The server and the account, spelled as for the {@code mysql} client. */
final class ServerMixin extends SharedOptions {
    static final String ASK_PASSWORD = "--ask-password";

    @Option(names = "--server", paramLabel = "NAME", order = 300, description = "A server from the configuration.")
    @Nullable
    String saved;

    @Option(
            names = {"-h", "--host"},
            paramLabel = "HOST",
            order = 301,
            description = "Default: localhost.")
    @Nullable
    String host;

    @Option(
            names = {"-P", "--port"},
            paramLabel = "PORT",
            order = 302,
            description = "Default: 3306.")
    @Nullable
    Integer port;

    @Option(
            names = {"-S", "--socket"},
            paramLabel = "FILE",
            order = 303,
            description = "The server's Unix socket.")
    @Nullable
    Path socket;

    @Option(
            names = {"-u", "--user"},
            paramLabel = "USER",
            order = 304,
            description = "Default: your login name.")
    @Nullable
    String user;

    @Option(
            names = {"-p", "--password"},
            paramLabel = "SECRET",
            parameterConsumer = Verbatim.class,
            order = 305,
            description = "As -pSECRET or --password=SECRET; alone, it asks (or MYSQL_PWD).")
    @Nullable
    Secret password;

    @Option(
            names = "--token-command",
            paramLabel = "COMMAND",
            order = 318,
            description = "Log in with what this shell command prints, anew for each connection.")
    @Nullable
    String tokenCommand;

    @Option(names = ASK_PASSWORD, hidden = true)
    boolean askPassword;

    @Option(
            names = "--ssl-mode",
            paramLabel = "MODE",
            order = 306,
            description = "DISABLED, PREFERRED (default), REQUIRED, VERIFY_CA or VERIFY_IDENTITY.")
    @Nullable
    String sslMode;

    @Option(
            names = "--ssl-ca",
            paramLabel = "FILE",
            order = 307,
            description = "PEM certificates to trust for the server.")
    @Nullable
    Path sslCa;

    @Option(names = "--ssl-cert", paramLabel = "FILE", order = 308, description = "The client's certificate.")
    @Nullable
    Path sslCert;

    @Option(names = "--ssl-key", paramLabel = "FILE", order = 309, description = "The client's private key.")
    @Nullable
    Path sslKey;

    @Option(names = "--defaults-file", paramLabel = "FILE", order = 310, description = "Read only this option file.")
    @Nullable
    Path defaultsFile;

    @Option(names = "--no-defaults", order = 312, description = "Read no option file, not even ~/.my.cnf.")
    boolean noDefaults;

    @Option(
            names = "--login-path",
            paramLabel = "NAME",
            order = 313,
            description = "Read this login path of mysql_config_editor.")
    @Nullable
    String loginPath;

    @Option(
            names = "--defaults-extra-file",
            paramLabel = "FILE",
            order = 311,
            description = "Read this option file too.")
    @Nullable
    Path defaultsExtraFile;

    @Option(
            names = "--protocol",
            paramLabel = "TCP|SOCKET",
            order = 314,
            description = "Default: the socket, for localhost.")
    @Nullable
    String protocol;

    @Option(
            names = {"-C", "--protocol-compression"},
            order = 315,
            description = "Compress the connection, for a slow link.")
    boolean protocolCompression;

    @Option(
            names = "--get-server-public-key",
            order = 316,
            description = "Without TLS, trust the key that a MySQL server on another machine sends.")
    boolean getServerPublicKey;

    @Option(
            names = "--server-public-key-path",
            paramLabel = "FILE",
            order = 317,
            description = "Without TLS, protect the password with this copy of the MySQL server's key.")
    @Nullable
    Path serverPublicKeyPath;

    /** A password may look like an option, which picocli would refuse as a value. */
    static final class Verbatim implements IParameterConsumer {
        @Override
        public void consumeParameters(Stack<String> args, ArgSpec option, CommandSpec command) {
            option.setValue(new Secret(args.isEmpty() ? "" : args.pop()));
        }
    }

    /** Asks for the password, or fetches it, so call it once. */
    ServerSettings server(Job job) {
        Supplier<Secret> prompt = () -> PasswordPrompt.ask(job);
        Settings named = saved == null ? null : profile().config().entry(Group.SERVERS, saved);
        Settings flags = askPassword ? flags().with(Setting.PASSWORD, new SecretSource.Given(prompt.get())) : flags();
        return named == null
                ? Connections.resolve(flags, profile().settings().ofOneHost(), environment(), prompt, job)
                : Connections.resolveNamed(flags, named, environment(), prompt, job);
    }

    @Override
    Settings over(Settings lower) {
        return flags().over(lower);
    }

    private Settings flags() {
        return Settings.NONE
                .with(Setting.HOST, host)
                .with(Setting.PORT, port)
                .with(Setting.SOCKET, socket)
                .with(Setting.USER, user)
                .with(Setting.PASSWORD, password == null ? null : new SecretSource.Given(password))
                .with(Setting.TOKEN, tokenCommand == null ? null : SecretSource.Command.shell(tokenCommand))
                .with(Setting.SSL_MODE, sslMode == null ? null : Tls.Mode.parse(sslMode))
                .with(Setting.SSL_CA, sslCa)
                .with(Setting.SSL_CERT, sslCert)
                .with(Setting.SSL_KEY, sslKey)
                .with(Setting.GET_SERVER_PUBLIC_KEY, getServerPublicKey ? true : null)
                .with(Setting.SERVER_PUBLIC_KEY_PATH, serverPublicKeyPath)
                .with(Setting.DEFAULTS_FILE, defaultsFile)
                .with(Setting.LOGIN_PATH, loginPath)
                .with(Setting.DEFAULTS_EXTRA_FILE, defaultsExtraFile)
                .with(Setting.NO_DEFAULTS, noDefaults ? true : null)
                .with(Setting.PROTOCOL, protocol)
                .with(Setting.PROTOCOL_COMPRESSION, protocolCompression ? true : null);
    }
}
