package dev.lifeboat.gui.chart;

import dev.lifeboat.gui.common.Ui;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javafx.geometry.Point2D;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.layout.Region;
import javafx.scene.shape.Polygon;
import javafx.scene.shape.Polyline;

/** Two scales with their grid, and figures that stand at values of theirs. JavaFX's own axes cannot tick at local times. */
public final class Plot extends Region {
    private static final int MARGIN = 12;
    private static final int LABEL_HEIGHT = 20;
    private static final int LABEL_GAP = 12;

    private final List<Runnable> placements = new ArrayList<>();
    private final List<Label> valueLabels = new ArrayList<>();
    private Scale horizontal = Scale.ofCount(1);
    private Scale vertical = Scale.ofCount(1);
    private double left;

    public Plot(String id, String accessibleText) {
        Ui.styled(Ui.named(accessibleText, this), "plot").setId(id);
    }

    /** Empties it. */
    public void start(Scale across, Scale up) {
        horizontal = across;
        vertical = up;
        getChildren().clear();
        placements.clear();
        valueLabels.clear();
        for (Scale.Tick tick : up.ticks()) {
            Region line = Ui.styled(new Region(), "grid-line");
            add(line, () -> line.resizeRelocate(left, Math.rint(y(tick.value())), x(across.upper()) - left, 1));
            Label label = Ui.styled(new Label(tick.label()), "tick");
            valueLabels.add(label);
            add(label, () -> centre(label, left - LABEL_GAP - label.prefWidth(-1) / 2, y(tick.value())));
        }
        for (Scale.Tick tick : across.ticks()) {
            Label label = Ui.styled(new Label(tick.label()), "tick");
            add(
                    label,
                    () -> centre(
                            label,
                            Math.min(x(tick.value()), getWidth() - label.prefWidth(-1) / 2),
                            bottom() + LABEL_HEIGHT / 2.0 + 2));
        }
        requestLayout();
    }

    /** A rectangle from the ground up, large enough to be seen however small its values. */
    public <N extends Region> N bar(N bar, double from, double until, double value) {
        add(bar, () -> {
            double height = Math.max(2, bottom() - y(value));
            bar.resizeRelocate(x(from), bottom() - height, Math.max(2, x(until) - x(from) - 1), height);
        });
        return bar;
    }

    /** A rectangle of the full height. */
    public <N extends Region> N band(N band, double from, double until) {
        return bar(band, from, until, vertical.upper());
    }

    /** A node on top of a line of the full height. */
    public void flag(Region flag, Region pole, double at) {
        add(pole, () -> pole.resizeRelocate(Math.rint(x(at)), MARGIN, 1, bottom() - MARGIN));
        add(flag, () -> centre(flag, x(at), MARGIN));
    }

    /** A line through the points, with the area under it filled. The last one has a dot. */
    public void area(List<Point2D> points) {
        Polygon fill = Ui.styled(new Polygon(), "area-fill");
        Polyline line = Ui.styled(new Polyline(), "area-line");
        Region dot = Ui.styled(new Region(), "area-dot");
        Point2D last = points.get(points.size() - 1);
        add(fill, () -> {
            fill.getPoints().setAll(coordinates(points));
            fill.getPoints().addAll(x(last.getX()), bottom(), x(points.get(0).getX()), bottom());
        });
        add(line, () -> line.getPoints().setAll(coordinates(points)));
        add(dot, () -> centre(dot, x(last.getX()), y(last.getY())));
    }

    /** The value of the horizontal scale at that place. */
    public double valueAt(double pixel) {
        double fraction = Math.max(0, Math.min(1, (pixel - left) / (getWidth() - MARGIN - left)));
        return horizontal.lower() + fraction * (horizontal.upper() - horizontal.lower());
    }

    /** A node that is placed by its owner. */
    public void overlay(Node node) {
        add(node, () -> {});
    }

    @Override
    protected void layoutChildren() {
        left = LABEL_GAP
                + valueLabels.stream()
                        .mapToDouble(label -> label.prefWidth(-1))
                        .max()
                        .orElse(0);
        placements.forEach(Runnable::run);
    }

    private void add(Node node, Runnable placement) {
        node.setManaged(false);
        getChildren().add(node);
        placements.add(placement);
    }

    private List<Double> coordinates(List<Point2D> points) {
        return points.stream()
                .flatMap(point -> Stream.of(x(point.getX()), y(point.getY())))
                .toList();
    }

    private double x(double value) {
        return left + horizontal.fraction(value) * (getWidth() - MARGIN - left);
    }

    private double y(double value) {
        return bottom() - vertical.fraction(value) * (bottom() - MARGIN);
    }

    private double bottom() {
        return getHeight() - LABEL_HEIGHT;
    }

    private static void centre(Region node, double x, double y) {
        node.autosize();
        node.relocate(Math.rint(x - node.getWidth() / 2), Math.rint(y - node.getHeight() / 2));
    }
}
