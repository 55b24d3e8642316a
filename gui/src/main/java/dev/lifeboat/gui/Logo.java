package dev.lifeboat.gui;

import java.util.List;
import java.util.stream.Stream;
import javafx.scene.SnapshotParameters;
import javafx.scene.canvas.Canvas;
import javafx.scene.canvas.GraphicsContext;
import javafx.scene.image.Image;
import javafx.scene.paint.Color;
import javafx.scene.shape.ArcType;
import javafx.scene.shape.StrokeLineCap;

/** The lifebuoy, as in src/desktop/lifeboat.svg. */
final class Logo {
    private static final double GRID = 64;

    private Logo() {}

    static Canvas of(int size) {
        Canvas canvas = new Canvas(size, size);
        GraphicsContext pen = canvas.getGraphicsContext2D();
        pen.scale(size / GRID, size / GRID);
        pen.setFill(Color.web("#0b3d6e"));
        pen.fillRoundRect(0, 0, GRID, GRID, 28, 28);
        pen.setLineWidth(11);
        pen.setLineCap(StrokeLineCap.BUTT);
        pen.setStroke(Color.WHITE);
        pen.strokeOval(14, 14, 36, 36);
        pen.setStroke(Color.web("#f76707"));
        for (int quarter = 0; quarter < 4; quarter++) {
            pen.strokeArc(14, 14, 36, 36, 22.5 + 90 * quarter, 45, ArcType.OPEN);
        }
        return canvas;
    }

    static List<Image> icons() {
        SnapshotParameters clear = new SnapshotParameters();
        clear.setFill(Color.TRANSPARENT);
        return Stream.of(32, 128)
                .<Image>map(size -> of(size).snapshot(clear, null))
                .toList();
    }
}
