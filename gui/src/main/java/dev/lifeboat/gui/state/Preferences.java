package dev.lifeboat.gui.state;

import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;

/** The user's small choices. Any thread may read them. One that is missing or garbled has its default. */
public final class Preferences {
    private static final String FILE = "preferences.properties";

    private final StateFolder state;
    private final Properties values = new Properties();

    public Preferences(StateFolder state) {
        this.state = state;
        try {
            values.load(new StringReader(state.read(FILE).orElse("")));
        } catch (IOException | IllegalArgumentException garbled) {
            values.clear();
        }
    }

    public Optional<String> get(String key) {
        return Optional.ofNullable(values.getProperty(key));
    }

    public boolean isSet(String key) {
        return get(key).equals(Optional.of("true"));
    }

    public <E extends Enum<E>> Optional<E> choice(String key, Class<E> type) {
        return get(key).flatMap(name -> Stream.of(type.getEnumConstants())
                .filter(constant -> constant.name().equals(name))
                .findFirst());
    }

    public void set(String key, Object value) {
        if (!value.toString().equals(values.setProperty(key, value.toString()))) {
            state.write(FILE, this::text);
        }
    }

    private String text() {
        StringWriter text = new StringWriter();
        try {
            values.store(text, null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }
}
