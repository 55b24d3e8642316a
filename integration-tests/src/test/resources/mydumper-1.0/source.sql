-- What the folders beside this file hold. `make.sh` says how mydumper 1.0.1 wrote them. Loads on MariaDB 10.11.
SET NAMES utf8mb4 COLLATE utf8mb4_general_ci, time_zone = '+00:00';
-- mydumper records no mode for each routine or trigger, only its own, which is this one.
SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO,ERROR_FOR_DIVISION_BY_ZERO,NO_AUTO_CREATE_USER,NO_ENGINE_SUBSTITUTION';
CREATE DATABASE library CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci;
USE library;
CREATE SEQUENCE ticket START WITH 100 INCREMENT BY 5 NOCACHE;
DO NEXTVAL(ticket);
CREATE TABLE reader (id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(40) NOT NULL, photo BLOB, note TEXT, UNIQUE KEY name (name), FULLTEXT KEY note (note));
INSERT INTO reader VALUES (1, 'Zoë "Z", the 1st', X'00FF5C0A22', 'tab\there\nnew line \\ 😀'), (2, 'NULL', '', NULL);
CREATE TABLE loan (id INT PRIMARY KEY, reader INT NOT NULL, due TIMESTAMP(3) NULL, fee DECIMAL(6,2), state ENUM('out','back'), KEY reader (reader), KEY due (due),
    CONSTRAINT lent_to FOREIGN KEY (reader) REFERENCES reader (id));
INSERT INTO loan VALUES (1, 1, '2024-03-31 01:30:00.125', 0.5, 'out'), (2, 2, NULL, NULL, 'back');
CREATE VIEW lent AS SELECT l.id, r.name FROM loan l JOIN reader r ON r.id = l.reader WHERE l.state = 'out';
CREATE TRIGGER no_credit BEFORE INSERT ON loan FOR EACH ROW SET NEW.fee = ABS(NEW.fee);
CREATE FUNCTION fees() RETURNS DECIMAL(8,2) READS SQL DATA RETURN (SELECT SUM(fee) FROM loan);
