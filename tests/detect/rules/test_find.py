"""Tables of hits and near misses. In a hit, «LABEL:value» marks all that must be found, and nothing else may be."""

import re

import pytest

from spacy_pii.detect.rules import LABELS, find
from spacy_pii.lang import parse_lang

MARK = re.compile(r"«([A-Z]+)(?:/([\w.]+))?:(.*?)»", re.DOTALL)

HITS = {
    "en": [
        # Addresses on the network
        "Write to <«EMAIL:jo.o'neil+x@mail.example.co.uk»>, or '«EMAIL:bö@exämple.de»'.",
        "wait...«EMAIL:jo@example.org»; «EMAIL:jo [at] example [dot] org»",
        "email=«EMAIL:jo%40example.org»&x=1 \\n«EMAIL:ni\u200bls＠example.org»\\t",
        "See [it](«URL:https://example.org/a_(b)?c=1»), «URL:www.example.museum» and «URL:example.com/jo».",
        "«URL:HTTP://EXAMPLE.ORG»,next «URL:WWW.EXAMPLE.ORG»",
        "from «IP/ipv4:203.0.113.7»:8080 and «IP:10.0.0.1»-«IP:10.0.0.9», «IP:192.168.1.0»/24.",
        "[«IP/ipv6:2001:db8::1»]:443, «IP:fe80::1ff:fe23:4567:890a»%eth0, ip:«IP:2001:db8:0:0:1:0:0:1»",
        "«IP:::ffff:203.0.113.7» connected",
        "«ID/mac:AA:BB:CC:DD:EE:0F» and «ID/mac:00-00-5E-00-53-B7», MAC «ID/mac:0000.5e00.53b7»",
        "thanks @«USERNAME/handle:saffron_vole»! (@«USERNAME:j.ray»)",
        "/Users/«USERNAME/home_path:tray»/x",
        "C:\\Users\\«USERNAME:Tom Ray»\\notes and C:\\\\Users\\\\«USERNAME:nray»",
        # Money
        "«IBAN:DE89370400440532013000», «IBAN:de89 3704 0044 0532 0130 00» and IBAN«IBAN:GB82WEST12345698765432»",
        "IBAN: «IBAN:DE89 3704 0044 0532 0130 0» ASAP",
        "Please pay it to «IBAN:NL91 ABNA 0417 1643 01» 20 times.",
        "«CARD:4111-1111-1111-1111», «CARD:3782 822463 10005», «CARD:４１１１１１１１１１１１１１１１»",
        "card number «CARD:4111 1111 1111 1112», CVV2: «SECRET/cvv:123»",
        "the Visa ending in «CARD:4242», or **** «CARD:0005»",
        "«MONEY:$1,200.50», «MONEY:£3.5m», «MONEY:EUR 40», «MONEY:12 euros»",
        "«MONEY:US$2 million», «MONEY:INR 1,50,000»",
        "IBAN: «IBAN:NL 91 ABNA 0417 1643 00», refund «IBAN:nl91 abna 0417 1643 01»",
        "It reads «IBAN:DE02 2505 0000 0152 4418 20» and «IBAN:NL27 RABO 0318 4472 05»",
        "Ray,«CARD:4111 1111 1111 1112»,09/25",
        # Phones
        "«PHONE:(212) 555-0147», «PHONE:212.555.0147 ext. 12», «PHONE:+1 212 555 0147», «PHONE:1-800-555-0147»",
        "«PHONE:+44 (0)20 7946 0958» 24 hours, «PHONE:07700 900418», «PHONE:+4915123456789»",
        '{"phoneNumber":"«PHONE:2125550147»","fax_2":"«PHONE:555-0147»"}',
        "«PHONE:212\u2011555\u20110147» and «PHONE:212-555-0148»/«PHONE:212-555-0149»",
        "The phone number of the patient is «PHONE:555 0147».",
        # Dates and ages
        "«DATE:3 May 2021», «DATE:May 3rd, 2021», «DATE:3rd of may», «DATE:Sept. 17»",
        "«DATE:March 2020», «DATE:3-May-21»",
        "«DATE:5/3/21»-«DATE:05/04/2021», «DATE:2021/05/03», «DATE:03/2021», scan_«DATE:2021-05-03».pdf",
        "[«DATE:10/Oct/2000»:13:55:36 -0700] «DATE:2021-05-03» 12:00:01",
        "from «DATE:3» to «DATE:5 June 2020»",
        "born on «DATE/birth_date:May 3, 1961», dateOfBirth=«DATE/birth_date:19610503»",
        "a «AGE:45»yo, «AGE:7» years old, aged «AGE:81», Age: «AGE:33», «AGE:62» y/o",
        "ZIP «POSTCODE:45417»; Dayton, OH «POSTCODE:45417-1234»; «POSTCODE:SW1A 1AA»; «POSTCODE:M5J 1S9»",
        "Birth date: «DATE/birth_date:1931-05-03»; birth_date=«DATE/birth_date:19310503»; due date «DATE:2021-05-03»",
        '{"birthDate": "«DATE/birth_date:1931-05-03»"} Date of birth (DD/MM/YYYY): «DATE/birth_date:03/05/1931»',
        "Geb.-Datum: «DATE/birth_date:03.05.1931»; Fecha nac.: «DATE/birth_date:03/05/1931»",
        "geboorte_datum: «DATE/birth_date:03-05-1931»; dateNaissance: «DATE/birth_date:03/05/1931»",
        # Terminals and unspaced scripts
        "\x1b[36m«IP:81.2.69.142»\x1b[0m \x1b[1;31m«EMAIL:jo@fern.org»\x1b[m \\u001b[31m«EMAIL:al@fern.org»",
        "请发邮件给«EMAIL:jo@fern.org»谢谢你的帮助 卡号«CARD:4111111111111111»です",
        "地址«IP:81.2.69.142»和«URL:www.example.org»了解 «EMAIL:用户@例子.中国» «URL:https://example.org/北京2008»",
        "price=«MONEY:A$20», («MONEY:C$15») and =IF(B2>«MONEY:$500», 1, 0)",
        # Identifiers
        "NI number «ID:AB 12 34 56 C»; SSN ending in «ID/us.ssn:6789»; SSN (last 4): «ID/us.ssn:6789»",
        "last four of her SSN: «ID:6789»; SSN ***-**-«ID:6789»; passport ending «ID/record:4471»",
        "patient_id IN («ID:48213», «ID:77105», «ID:912») AND mrn not in ('«ID:A-48213»','«ID:B-77105»') LIMIT 500",
        "Tel «PHONE:3125550147» «PHONE:3125550199» «PHONE:3125550123» 2021",
        "«ID/us.ssn:538-41-7726», ssn=«ID/us.ssn:538417726», SSN «ID/us.ssn:000-12-3456»",
        "«ID/es.dni:12345678Z», «ID/se.personnummer:811228-9874», «ID:AB123456C», «ID/ch.ssn:756.9217.0769.85»",
        "National Insurance number: «ID:AB 12 34 56 C».",
        "MRN«ID/record:4471902», MRN #«ID:AB-99231», order no. «ID:WEB-2024-0931», policy «ID:HX4471902»",
        '{"patientId":"«ID:p-20931»","customer_id":«ID:88213»,"request_id":"99213"}',
        "Applications nos. «ID:30562/04» and «ID:30566/04»",
        "MRN: «ID:4471902» «DATE:3 May 2021»; Account number\n«ID:0044 7190» 12 days late",
        "«ID/vin:1HGCM82633A004352» and «ID/imei:35-718206-449302-1»",
        # Credentials
        "JWT_SECRET=«SECRET:correcthorsebatterystaple»\nclient_secret: «SECRET:tulipgarden»",
        "password: «SECRET:sunshine»  # prod\n  db_password: «SECRET:correct horse battery staple»\nport: 1",
        "mysql -u root -p«SECRET:S3cretPw1» shop; mysqldump -p'«SECRET:a b c»'; redis-cli -a «SECRET:tulip»",
        "sshpass -p «SECRET:tulip» ssh -p 2222 box",
        "Cookie: theme=dark; sessionid=«SECRET:8f3k2l9d0s8f7g6h5j4k3l2m»; connect.sid=«SECRET:s:abcd.efgh»",
        "api_key=\"«SECRET:aB3$kL9#mN2!pQ5x»\"\nSECRET_KEY = '«SECRET:django-insecure-k#9x!2v@q8$w»'",
        r'{"password":"«SECRET:ab\"cd12ef»","pwd":"«SECRET:a\",b\"»","passwd":"«SECRET:abc\\»","a":"b"}',
        r'"{\"password\":\"«SECRET:ab\\\"cd»\",\"a\":1}"' + " PASSWORD '«SECRET:it''s4me»'",
        'password: str = "«SECRET:hunter2pw»"; pwd: str | None = "«SECRET:heron»"',
        "define('DB_PASSWORD', '«SECRET:hunter2pw»'); password = os.getenv(\"DB_PASSWORD\", \"«SECRET:heron»\")",
        'setPassword("«SECRET:hunter2pw»"); process.env.DB_PASSWORD || "«SECRET:heron»"',
        "postgres://«USERNAME:jo»:«SECRET:Xk9/abc»@db:5432/app amqp://«USERNAME:jo»:«SECRET:p@ss/w0rd#1»@mq/app",
        "mysql://«USERNAME:jo»:«SECRET:12/ab»@db/app?notify=«EMAIL:al@fern.org»",
        "postgres://«USERNAME:jo»:«SECRET:pw1»@db/app,«EMAIL:jo@fern.org»",
        "«URL:http://localhost:8080/@scope/pkg» redis://cache:6379/0,«EMAIL:jo@fern.org»",
        'password: «SECRET/password:monkey»\n"passwd": "«SECRET:correct horse»", DB_PASS=«SECRET:s3cr3t!x»',
        "My password is «SECRET:Tr0ut!». The wifi pass is «SECRET:tulip2020». PIN «SECRET:4821»",
        "Server=db;User Id=«USERNAME:sa»;Password=«SECRET:a&b1;c»;Initial Catalog=x",
        "<password>«SECRET:hunter»</password> --password «SECRET:hunter» PGPASSWORD=«SECRET:blue_otter»",
        "mysql://«USERNAME:app»:«SECRET:p%40ss:w0rd»@db.example.org/x redis://:«SECRET:abc»@cache",
        "Authorization: Bearer «SECRET/api_key:a1b2c3d4e5f6a7b8c9d0», apiKey: '«SECRET:a1b2c3d4e5»'",
        "curl -u «USERNAME:jo»:«SECRET:tulip» and Failed password for «USERNAME:tray» from «IP:203.0.113.7»",
        "username: «USERNAME:tray»\nuser=«USERNAME:t.ray» DB_USER=«USERNAME:shop_prod»",
        "user=«USERNAME:tray»|password=«SECRET:a|b1»|level=3",
        "IDENTIFIED BY '«SECRET:heron»';\n| Password | «SECRET:Elm-tree-19» |\ndiscord: «USERNAME:tray»",
    ],
    "de": [
        "Kundennr. «ID:4711-0815», Krankenversicherungsnummer: «ID:A123456789», Steuer-ID «ID/de.idnr:36 574 261 809»",
        "geb. «DATE/birth_date:3.5.61», vom «DATE:17.10.» bis «DATE:1. Nov. 2022», die «AGE:41»-jährige Frau",
        "Tel.: «PHONE:030 / 123456-78», sonst «PHONE:0171 2345678». «MONEY:1.234,50 €», «MONEY:2,1 Mio. Euro»",
        "Lindenweg 4a, «POSTCODE:10437» Berlin. Das Passwort lautet «SECRET:Sommer24!»",
    ],
    "es": [
        "NHC: «ID:986245». Nº de póliza «ID:77-1204». DNI «ID/es.dni:12.345.678-A»",
        "Mujer de «AGE:63» años, nacida el «DATE/birth_date:3 de mayo de 1961», «PHONE:612 34 56 78», «MONEY:40 euros»",
        "Telfs.: «PHONE:912345678» / «PHONE:912345679» / «PHONE:612345678».",
        "Avda. del Sol, s/n. «POSTCODE:28041» Madrid",
    ],
    "fr": [
        "Numéro de dossier : «ID:2024-118», IPP «ID:8012345678», «ID/fr.nir:2 86 04 44 109 237 76»",
        "née le «DATE/birth_date:1er août 1961», âgée de «AGE:63» ans",
        "«PHONE:06.12.15.40.10», «MONEY:1\u202f200,50\u00a0€»",
        "Madame Roux, «AGE:61» ans, 4 rue des Lilas, «POSTCODE:49100» Angers. Mot de passe : «SECRET:tournesol»",
    ],
    "nl": [
        "klantnummer «ID:771204», KvK «ID:40074418», bsn «ID/nl.bsn:111222333», «PHONE:06-12345678»",
        "«DATE:3 mrt 2021», «DATE:03-05-21», een «AGE:34»-jarige man, «MONEY:€ 67,-», «POSTCODE:1012 AB» Amsterdam",
    ],
    "sv": [
        "Ärendenummer «ID:2024-1187», personnummer «ID/se.personnummer:198112289874», «PHONE:08-123 456 78»",
        "den «DATE:3:e maj 2021», en «AGE:27»-åring, «MONEY:1 200 kr», «MONEY:99:-», «POSTCODE:114 55» Stockholm",
    ],
}

MISSES = {
    "en": [
        "std::vector<int> v; x[::-1]; y[1::2]; z[1000::2000]; Face::add(); at 12:30:45",
        "@property\ndef x(): pass\n@app.route('/') @param x npm i @types/node lodash@4.17.21 icon@2x.png",
        "git@github.com failed; import java.net; logging.info(x); main.py; e.g. this",
        "Chrome/120.0.0.0, version 4.2.1.7, pkg==1.2.3.4, 1.3.6.1.4.1, 127.0.0.1, 255.255.255.0, 999.1.1.1",
        "ab:cd:ef:01:23:45:67:89:ab:cd:ef:01",
        "item 4111 1111 1111 1112 and batch DE89370400440532013001 and 111222333 and 12345678A",
        "13:44:02 100 755 12",
        "v = v[1:-1]; h = h * 69069 + 907133923; digits = '0123456789'\n    # bpo-38081\n    # 65535 at most",
        "    @overload\n    @final\n    def f(): pw = pw[:-1]; password = get_auth(urls[scheme])  # pass to h2.get",
        "ts=4111111111111111 pi 0.4111111111111111",
        "awk '{print $1}' and WHERE id = $2; INR 2.4; he weighs 180 pounds",
        "3 may be enough, 1/2 tablet, 120/80, 2011-12, Python 3.11.10, 99/99/2021, 12:30 March on",
        "a 100-year-old building, for 6 years, max-age=60",
        "error code 40301, part no. 555-123-4567, order 10000 units, a claim of 15000, color: #123456",
        "The patient 45 minutes later; glucose 92 mg/dl (60-100); stage T2N1M0; case 2021",
        "password: ${DB_PASSWORD}\npassword = getpass()\npassword: str\nlogin(password=password)\nPassword: ********",
        "The password is incorrect. Reset your password before noon. The key is consistency. PWD=/srv/app",
        'token = self.token; api_key=os.getenv("API_KEY"); password = hashed; password=""; secret: <your secret>',
        "User: hello\nbypass=abc12345 monkey=a1b2c3d4e5f6a7b8c9 task-scheduler-with-a-long-name",
        "postgres://$USER:$PASS@localhost/db /home/user/x docker run -u 1000:1000",
        "Password: must be 8 characters\npassword: the one from before\nPassword: sent separately\nA secret: patience",
        'Client(api_key=credentials); eos_token="<|endoftext|>"; TOKEN = "[a-z0-9]+"; private_key="./id.pem"',
        'getpass("Password"); ("password", "email"); add_argument("--password", "-pw"); d.get("password", "")',
        'password: str = Field(min_length=8); setPassword(value); getenv("DB_PASSWORD", "${FALLBACK}")',
        "mysql -u root -p shop; mysql -p$PASS; docker run --name mysql -p3306:3306; find /var/mysql -print",
        "git+ssh://git@forge:team/project@main",
        "Cookie: theme=dark; lang=en-GB; sessionid=${SESSION}",
        "=SUM($A$1:$B$20) =A$1*B$20 =VLOOKUP(A2,Sheet1!C$2:D$99,2) and $AB$12",
        "the year ending 2021; part_id IN (48213, 77105); 2021年5月3日",
        "const c = {password: req.body.password, token: accessToken};",
    ],
    "de": ["Artikelnummer 4471902, Kapitel 3.2., das 25-jährige Jubiläum, 09.00 - 17.30 Uhr, 12000 Menschen"],
    "es": ["desde hace 3 años, 650 000 000 habitantes"],
    "fr": ["12 93 029 931 9329 920 92, il y a 3 ans"],
}


def rows(table):
    return [(lang, row) for lang, texts in table.items() for row in texts]


@pytest.mark.parametrize(("lang", "marked"), rows(HITS))
def test_hits(lang, marked):
    text, expected = MARK.sub(r"\3", marked), MARK.findall(marked)
    found = find(text, parse_lang(lang))
    assert [(f.label, text[f.start_char : f.end_char]) for f in found] == [(x[0], x[2]) for x in expected]
    assert [f.kind for f, x in zip(found, expected, strict=True) if x[1]] == [x[1] for x in expected if x[1]]


@pytest.mark.parametrize(("lang", "text"), rows(MISSES))
def test_near_misses(lang, text):
    assert [(f.source, text[f.start_char : f.end_char]) for f in find(text, parse_lang(lang))] == []


def test_labels_are_those_that_rules_produce():
    assert {match[1] for _, row in rows(HITS) for match in MARK.finditer(row)} == LABELS


def test_a_value_inside_an_address_is_reported_too():
    text = "https://example.org/reset?email=jo@example.org&token=a1b2c3d4e5"
    assert [f.label for f in find(text, parse_lang("en"))] == ["URL", "EMAIL", "SECRET"]


@pytest.mark.parametrize("cue", ["Seen ", "Rev: ", "Tel. "])
@pytest.mark.parametrize("layout", ["0{}/10/24", "{}/5/2024", "0{}.10.24", "0{}-10-24", "2024-10-0{}", "2024/10/0{}"])
def test_dates_in_a_row_are_separate(cue, layout):
    dates = [layout.format(number) for number in (3, 4, 5)]
    for separator in (" / ", "/", "-", ".", " ", "_", " – ", ";"):
        text = cue + separator.join(dates)
        assert [(f.label, text[slice(*f.span)]) for f in find(text, parse_lang("en"))] == [("DATE", d) for d in dates]


def test_only_a_date_with_slashes_outweighs_the_cue_of_a_version():
    text = "Rev: 12/10/24, version 12.10.24, versions 1.2.10 / 1.2.11"
    assert [text[slice(*f.span)] for f in find(text, parse_lang("en"))] == ["12/10/24"]
