package dev.lifeboat.core.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.repository.StoredJson;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SelectionTest {
    private static final List<ObjectName> NAMES = List.of(
            new ObjectName("shop", "orders"),
            new ObjectName("shop", "Orders"),
            new ObjectName("shop", "tmp_1"),
            new ObjectName("shop", "v1.2"),
            new ObjectName("shop2", "a*b"),
            new ObjectName("shop2", "tick`tock"),
            new ObjectName("a.b", "c"),
            new ObjectName("a", "b.c"));
    private static final List<String> SCHEMAS = List.of("shop", "shop2", "a.b", "a", "empty");

    @Test
    void wildcardsMatchAnyTextAndNothingElseIsSpecial() {
        assertThat(chosen(tables("shop.o*s", "*2.t*k"))).containsExactly("shop.orders", "shop2.`tick``tock`");
        assertThat(chosen(tables("shop2.`a*b`"))).containsExactly("shop2.`a*b`");
        assertThat(tables("shop.tmp_1").includes(new ObjectName("shop", "tmpx1")))
                .isFalse();
        assertThat(tables("s.ab*ba").includes(new ObjectName("s", "aba"))).isFalse();
    }

    @Test
    void everyNameIsSelectedByItsOwnSpelling() {
        NAMES.forEach(name -> assertThat(chosen(tables(name.toString()))).containsExactly(name.toString()));
    }

    @Test
    void bareDotsAreFineUnlessTheyAreAmbiguous() {
        assertThat(chosen(tables("shop.v1.2"))).containsExactly("shop.`v1.2`");
        assertThat(chosen(Selection.of(List.of("a.b"), List.of(), List.of()))).containsExactly("`a.b`.c");
        assertThatThrownBy(() -> chosen(tables("a.b.c"))).hasMessageContaining("could mean a.`b.c` or `a.b`.c");
    }

    @Test
    void storedCodeGoesOnlyWithWholeSchemas() {
        Selection selection = Selection.of(List.of("shop*"), List.of("a.*"), List.of("shop.tmp_*", "shop2.*"));

        assertThat(SCHEMAS.stream().filter(selection::includesSchema)).containsExactly("shop");
        assertThat(chosen(selection)).containsExactly("shop.orders", "shop.Orders", "shop.`v1.2`", "a.`b.c`");
    }

    @Test
    void matchingNothingIsAnErrorExceptForAnExclusionWithAWildcard() {
        assertThatThrownBy(() -> chosen(tables("shop.orders", "shop.ORDERS")))
                .hasMessageContaining("'shop.ORDERS' matches nothing");
        assertThatThrownBy(() -> chosen(Selection.of(List.of("nope*"), List.of(), List.of())))
                .hasMessageContaining("matches nothing");
        assertThatThrownBy(() -> chosen(excluding("shop.odrers"))).hasMessageContaining("matches nothing");
        assertThatThrownBy(() -> chosen(excluding("*.*"))).hasMessageContaining("leaves nothing");
        assertThat(chosen(excluding("*.scratch_*"))).hasSameSizeAs(NAMES);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "orders", "shop.", ".orders", "`shop.orders", "shop.`orders", "``.orders"})
    void whatIsNotASchemaAndATableIsRefused(String text) {
        assertThatThrownBy(() -> tables(text))
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.kind()).isEqualTo(Failure.Kind.USAGE));
    }

    @Test
    void theOrderOfOptionsDoesNotMatterAndJsonKeepsThem() {
        Selection selection = Selection.of(List.of("b", "a"), List.of("x.y", "`p.q`.*"), List.of("a.t"));

        assertThat(StoredJson.read(StoredJson.write(selection), Selection.class, "test"))
                .isEqualTo(Selection.of(List.of("a", "b", "a"), List.of("`p.q`.*", "x.y"), List.of("a.t")));
    }

    private static Selection tables(String... patterns) {
        return Selection.of(List.of(), List.of(patterns), List.of());
    }

    private static Selection excluding(String pattern) {
        return Selection.of(List.of(), List.of(), List.of(pattern));
    }

    private static List<String> chosen(Selection selection) {
        selection.requireMatches(SCHEMAS, NAMES, "the test");
        return NAMES.stream()
                .filter(selection::includes)
                .map(ObjectName::toString)
                .toList();
    }
}
