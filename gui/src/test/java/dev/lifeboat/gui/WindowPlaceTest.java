package dev.lifeboat.gui;

import static org.assertj.core.api.Assertions.assertThat;

import javafx.geometry.Rectangle2D;
import org.junit.jupiter.api.Test;

class WindowPlaceTest {
    @Test
    void aRememberedWindowIsNeverTooSmallAndAGarbledOneIsForgotten() {
        assertThat(WindowPlace.parse("-1920 20 300 900")).contains(new Rectangle2D(-1920, 20, 1024, 900));
        assertThat(WindowPlace.parse("0 0 NaN 700")).isEmpty();
    }
}
