CREATE TABLE customers(id INTEGER PRIMARY KEY, name TEXT, town TEXT);
CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, item TEXT, amount REAL);
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 5000)
INSERT INTO customers SELECT n, printf('customer %x', n * 7919), 'town ' || (n % 97) FROM numbers;
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 90000)
INSERT INTO orders SELECT n, n * 7907 % 5000 + 1, 'item ' || (n * n % 1009), n * 37 % 1000 / 10.0 FROM numbers;
CREATE INDEX by_item ON orders(item, amount);
SELECT town, count(*), sum(amount) FROM orders JOIN customers c ON c.id = customer
GROUP BY town ORDER BY 3 DESC, 1 LIMIT 5;
UPDATE orders SET amount = amount * 1.1 WHERE item LIKE '%7';
DELETE FROM orders WHERE amount < 20;
SELECT count(DISTINCT item), max(amount) FROM orders WHERE customer % 3 = 0;
