-- What only the binary log and the increment hold.
USE frozen;
INSERT INTO keyless VALUES (1), (1);
UPDATE kinds SET price = 7 WHERE id = 2;
DELETE FROM parts WHERE id > 190;
