# Everything here depends on order or on the session.
create table note (id int auto_increment primary key, text varchar(20) not null, unique (text));
insert into note values (5, 'five');
insert into note (text) values ('six'), ('seven');
set @six = last_insert_id();
insert note values (null, concat('after ', @six)), (0, 'zero');
replace into note values (5, 'FIVE');
insert ignore into note values (6, 'lost'), (20, 'kept');
insert into note values (20, 'x') on duplicate key update text = concat(text, '!');
select count(*) into @notes from note\G

create table log (what varchar(40));
insert into log values ('b'), ('a');
delimiter //
drop trigger if exists noted; create trigger noted after insert on note for each row
begin
  insert into log values (concat(new.text, ' of ', @notes, ';')); -- it's fine
end//
delimiter ;
insert into note values (30, 'fires');

begin;
insert into note values (31, 'rolled back');
rollback;
set autocommit = 0;
insert into note values (32, 'stays');
savepoint here;
insert into note values (33, 'undone');
rollback to here;
commit;
insert into note values (34, 'committed below');
set autocommit = 1;

create temporary table log (what varchar(40));
insert into log values ('temporary');
create table copy as select * from log;
drop table log;

create table parent (id int primary key);
create table child (id int primary key, parent int, foreign key (parent) references parent (id) on delete cascade);
insert into parent values (1), (2);
insert into child values (1, 1), (2, 2);
delete from parent where id = 1;

set sql_mode = concat(@@sql_mode, ',NO_BACKSLASH_ESCAPES,ANSI_QUOTES'), time_zone = '-03:00';
create table "a""b" (id int primary key, path varchar(9) default 'c:\', at timestamp null);
insert into "a""b" values (1, 'd:\', '2020-01-01 00:00:00'), (2, default, null);
set sql_mode = '';
insert into `a"b` values (3, 'two
lines', null);

set auto_increment_increment = 10;
create table steps (id serial, n int);
insert into steps (n) values (1), (2);
set insert_id = 500;
insert into steps (n) values (3);
rename table steps to stairs;
create table steps like stairs;
prepare more from 'insert into steps values (1, ?)';
execute more using @six;
/*!99999 this is for another server */;
insert into parent values (3)
