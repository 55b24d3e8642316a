package dev.lifeboat.gui.backups;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.gui.restore.Choice;
import java.util.List;
import org.junit.jupiter.api.Test;

class TicksTest {
    private static final ObjectName ORDERS = new ObjectName("shop", "orders");
    private static final ContentRow SHOP_ROW = ContentRow.ofSchema("shop", 0, 0);
    private static final ContentRow ORDERS_ROW = ContentRow.ofTable(ORDERS, 0, 0);

    private final Ticks ticks = new Ticks();

    @Test
    void tickingASchemaTakesInATableThatWasTickedAlone() {
        ticks.toggle(ORDERS_ROW);
        assertThat(ticks.choice()).isEqualTo(new Choice(List.of(), List.of(ORDERS), List.of()));

        ticks.toggle(SHOP_ROW);
        assertThat(ticks.has(ORDERS_ROW)).isTrue();
        assertThat(ticks.choice()).isEqualTo(new Choice(List.of("shop"), List.of(), List.of()));
    }

    @Test
    void untickingATableOfATickedSchemaExcludesIt() {
        ticks.toggle(SHOP_ROW);
        ticks.toggle(ORDERS_ROW);
        assertThat(ticks.has(ORDERS_ROW)).isFalse();
        assertThat(ticks.choice()).isEqualTo(new Choice(List.of("shop"), List.of(), List.of(ORDERS)));

        ticks.toggle(SHOP_ROW);
        assertThat(ticks.choice().isEmpty()).isTrue();
    }

    @Test
    void selectingAllTakesWhatIsInViewAndNoMore() {
        ticks.set(List.of(ORDERS_ROW), true);
        assertThat(ticks.choice()).isEqualTo(new Choice(List.of(), List.of(ORDERS), List.of()));

        ticks.set(List.of(SHOP_ROW, ORDERS_ROW), true);
        assertThat(ticks.choice()).isEqualTo(new Choice(List.of("shop"), List.of(), List.of()));

        ticks.set(List.of(SHOP_ROW, ORDERS_ROW), false);
        assertThat(ticks.choice().isEmpty()).isTrue();
    }
}
