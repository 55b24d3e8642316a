package dev.lifeboat.gui;

import dev.lifeboat.gui.backups.BackupsPage;
import dev.lifeboat.gui.timeline.TimelinePage;
import java.lang.reflect.Field;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javafx.scene.control.skin.CheckBoxSkin;
import javafx.scene.control.skin.ComboBoxListViewSkin;
import javafx.scene.control.skin.ListViewSkin;
import javafx.scene.control.skin.ProgressIndicatorSkin;
import javafx.scene.control.skin.TableCellSkin;
import javafx.scene.control.skin.TableRowSkin;
import javafx.scene.control.skin.TableViewSkin;
import javafx.scene.control.skin.TextAreaSkin;
import javafx.scene.control.skin.TextFieldSkin;

/**
 * Loads the classes of the pages with tables while Home is being read, which the UI thread would otherwise do at the
 * first click. It initialises none of them, so it cannot deadlock with that thread.
 */
final class Preloader {
    private static final Pattern WANTED =
            Pattern.compile("(dev\\.lifeboat\\.gui|(com\\.sun\\.)?javafx\\.(scene\\.control|collections))\\..*");

    private Preloader() {}

    static void start() {
        Thread thread = new Thread(Preloader::load, "preloader");
        thread.setDaemon(true);
        thread.start();
    }

    private static void load() {
        Deque<Class<?>> waiting = new ArrayDeque<>(List.of(
                TimelinePage.class,
                BackupsPage.class,
                ComboBoxListViewSkin.class,
                ListViewSkin.class,
                ProgressIndicatorSkin.class,
                TableViewSkin.class,
                TableRowSkin.class,
                TableCellSkin.class,
                TextFieldSkin.class,
                TextAreaSkin.class,
                CheckBoxSkin.class));
        Set<Class<?>> seen = new HashSet<>();
        while (!waiting.isEmpty()) {
            Class<?> type = waiting.pop();
            if (WANTED.matcher(type.getName()).matches() && seen.add(type)) {
                // Reflection loads, links and verifies what it looks at.
                Stream.of(type.getDeclaredFields()).map(Field::getType).forEach(waiting::add);
                waiting.addAll(List.of(type.getNestMembers()));
                Optional.ofNullable(type.getSuperclass()).ifPresent(waiting::add);
            }
        }
    }
}
